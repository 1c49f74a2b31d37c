// The outputs and side files of real runs, in a bucket.
#include "cli/output/side_file.hpp"
#include "tests/end_to_end/bench.hpp"
#include "tests/storage/in_a_bucket.hpp"

namespace understudy::testing {
namespace {

using engine::SideFile;

struct RunsInABucket : InABucket {
  std::string text_of(const std::string& name) const { return s3.get(folder + name).value(); }

  Bench bench;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(outputs, RunsInABucket)

BOOST_AUTO_TEST_CASE(a_run_writes_its_output_and_side_files_there) {
  const Ended ended = bench.shell("B='" + folder + "'; $T run " + kInPairs + R"( -o "$B/a b=1.tsv" \
      --events $B/events --report $B/report --trace $B/trace --name first &&
      $U report first -o $B/page.html)");
  BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
  BOOST_TEST(text_of("/a b=1.tsv") == Bench::undisturbed(kMixer));
  BOOST_TEST(Json::parse(text_of("/report")).at("status") == "succeeded");
  BOOST_TEST(contains(text_of("/events"), "succeeded"));
  BOOST_TEST(!Json::parse(text_of("/trace")).at("traceEvents").empty());
  BOOST_TEST(contains(text_of("/page.html"), "<html"));
  BOOST_TEST(files.list(folder) == (Names{"a b=1.tsv", "events", "page.html", "report", "trace"}));
  BOOST_TEST(unfinished_uploads().empty());
  BOOST_TEST(bench.shell("grep -rF '" + std::string(TestStore::kSecret) + "' .").status == 1);
}

BOOST_AUTO_TEST_CASE(only_a_run_that_uses_a_bucket_loads_libcurl) {
  const std::string run = "LD_DEBUG=files $T run mixer --workers 2 --processes 0 -o ";
  const Ended local = bench.shell(run + "out.tsv");
  BOOST_TEST((local.status == 0 && !local.says("libcurl")));
  BOOST_TEST(bench.shell(run + url).says("libcurl"));
}

BOOST_AUTO_TEST_CASE(generated_data_goes_there) {
  const std::string generate = "$U generate kronecker --scale 8 -o ";
  const Ended ended = bench.shell(generate + folder + "/g.txt && " + generate + "g.txt");
  BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
  BOOST_TEST(text_of("/g.txt") == read_text(bench.folder / "g.txt"));
}

BOOST_AUTO_TEST_CASE(an_output_that_cannot_be_written_is_refused_before_the_run) {
  s3.put(folder + "/sub/object", "");
  const std::string reader = std::string("AWS_ACCESS_KEY_ID=") + TestStore::kReaderKeyId +
                             " AWS_SECRET_ACCESS_KEY=" + TestStore::kReaderSecret;
  const std::string run = " $T run " + kMixer;
  for (const auto& [command, cause] : std::map<std::string, std::string>{
           {reader + run + " -o " + url, "do not permit"},
           {reader + run + " --report " + url, "do not permit"},
           {run + " -o " + folder + "/sub", "is a folder"},
           {run + " -o " + folder + "/new/", "is a folder"},
           {run + " -o s3://bucket", "s3://BUCKET/KEY"},
           {run + " -o " + url + " --events " + url, "another use"}}) {
    const Ended ended = bench.shell(command);
    BOOST_TEST((ended.status == 2 && ended.says(cause)), command << ": " << ended.messages);
  }
  BOOST_TEST(count_requests("PUT", "partNumber") == 0);
  BOOST_TEST(files.list(folder) == Names{"sub"});
}

BOOST_AUTO_TEST_CASE(an_outage_delays_the_output_and_the_older_one_stays_until_then) {
  s3.put(url, "older");
  const auto way = store.new_proxy();
  way->inject({.method = "POST", .target = "uploadId", .times = StoreFault::kAlways});
  const auto running = bench.start(kMixer + " -o " + url, "env AWS_ENDPOINT_URL=" + way->url());
  await("repeated attempts", [&] { return way->faulted() >= 4; });
  BOOST_TEST(s3.get(url).value() == "older");
  way->heal();
  BOOST_TEST(running->wait().status == 0);
  BOOST_TEST(s3.get(url).value() == Bench::undisturbed(kMixer));
}

BOOST_AUTO_TEST_CASE(a_root_that_is_killed_while_it_uploads_leaves_no_output) {
  proxy.inject({.method = "POST", .target = "uploadId", .times = StoreFault::kAlways});
  const auto running = bench.start(kMixer + " -o " + url);
  await("the upload", [&] { return proxy.faulted() > 0; });
  running->signal_root(SIGKILL);
  running->wait();
  BOOST_TEST(!s3.head(url));
  BOOST_TEST(unfinished_uploads() == Names{url});
  proxy.heal();
  BOOST_TEST(bench.run(kMixer + " -o " + url).status == 0);
  BOOST_TEST(s3.get(url).value() == Bench::undisturbed(kMixer));
  BOOST_TEST(unfinished_uploads().empty());
}

BOOST_AUTO_TEST_CASE(snapshots_and_further_outputs_go_there_and_older_ones_are_moved_aside) {
  s3.put(folder + "/out.000099.tsv", "older");
  const std::string job = kInPairs + " --snapshots 10 --checkpoint-every 4";
  BOOST_TEST(bench.run(job + " --output grid=out.npy").status == 0);
  const Ended ended = bench.run(job + " --fault kill:1@10 -o " + folder +
                                "/out.tsv --output grid=" + folder + "/out.npy");
  BOOST_TEST(ended.says("moved 1 older snapshot to " + folder + "/out.tsv.older"), ended.messages);
  BOOST_TEST(text_of("/out.tsv.older/out.000099.tsv") == "older");
  Names names = files.list(bench.folder.path());
  std::erase_if(names, [](const std::string& name) { return !name.starts_with("out."); });
  BOOST_TEST(names.size() > 2);
  for (const std::string& name : names)
    BOOST_TEST((text_of("/" + name) == read_text(bench.folder / name)), name);
  names.emplace_back("out.tsv.older");
  BOOST_TEST(files.list(folder) == names, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(events_arrive_while_the_run_goes_on) {
  const auto events = SideFile::open(url, SideFile::Earlier::kDiscard);
  proxy.inject({.kind = Kind::kDropReply, .method = "PUT"});
  events->append("1\n");
  await(
      "the first line", [&] { return s3.get(url) == "1\n"; }, kSeldom);
  events->drain({});
  // As when the same command is given again, and finds the run alive.
  SideFile::open(url, SideFile::Earlier::kDiscard);
  events->append("2\n");
  events->drain({});
  BOOST_TEST(s3.get(url).value() == "1\n2\n");
}

BOOST_AUTO_TEST_CASE(a_root_that_takes_over_continues_the_events) {
  const auto write = [](SideFile& file, const char* line) {
    file.append(line);
    BOOST_TEST(file.drain({}));
  };
  for (const std::string& place : {url, (bench.folder / "events").native()}) {
    const auto old = SideFile::open(place, SideFile::Earlier::kDiscard);
    write(*old, "old\n");
    write(*SideFile::open(place, SideFile::Earlier::kKeep), "new\n");
    if (engine::is_url(place)) write(*old, "late\n");
    BOOST_TEST(files.get(place).value() == "old\nnew\n");
  }
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_FIXTURE_TEST_SUITE(long_outage, RunsInABucket)

BOOST_AUTO_TEST_CASE(a_store_that_is_down_for_a_minute_fails_no_output) {
  bench.hold("9");
  const auto running = bench.start(kMixer + " -o " + url + " --report " + folder +
                                   "/report --events " + folder + "/events");
  bench.await_held("9");
  proxy.begin_outage();
  bench.release("9");
  const engine::Stopwatch down;
  await(
      "a minute of attempts", [&] { return down.seconds() > 60 || running->has_ended(); }, kSeldom);
  BOOST_TEST(!running->has_ended());
  proxy.heal();
  const Ended ended = running->wait();
  BOOST_TEST((ended.status == 0 && ended.says("trying again")), ended.messages);
  BOOST_TEST(s3.get(url).value() == Bench::undisturbed(kMixer));
  BOOST_TEST(Json::parse(text_of("/report")).at("status") == "succeeded");
  BOOST_TEST(contains(text_of("/events"), "succeeded"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
