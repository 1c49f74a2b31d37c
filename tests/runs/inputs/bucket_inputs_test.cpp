// Runs whose inputs are in a bucket, as a user starts them.
#include <cstdlib>
#include <iostream>

#include "tests/end_to_end/bench.hpp"
#include "tests/formats/bytes/packing.hpp"
#include "tests/runs/inputs/bucket.hpp"

namespace understudy::testing {
namespace {

constexpr std::size_t kLargeBytes = std::size_t{12} << 20U;

struct BucketBench : Bench, Bucket {
  /// Writes the file both here and to the bucket.
  void add(const std::string& name, const std::string& bytes) {
    create_directories((folder / name).parent_path());
    folder.write(name, bytes);
    put(name, bytes);
  }

  /// A wide third column makes it quick to parse.
  std::string add_large_graph() {
    add("large", random_edges(kLargeBytes, "", " ", " " + std::string(100, 'x') + "\n"));
    return result_of("wcc large --workers 4");
  }

  std::string result_of(const std::string& command) {
    const Ended ended = run(command);
    BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
    std::string result = output();
    BOOST_TEST(!result.empty());
    remove(folder / "out.tsv");
    return result;
  }

  void expect_same(const std::string& job, const std::string& name) {
    BOOST_TEST((result_of(job + url(name)) == result_of(job + name)), name);
  }

  void await_faults(std::size_t count) const {
    await("a request that is held", [&] { return proxy.faulted() >= count; });
  }

  /// Holds the requests for the last quarter of the large graph.
  void hold_last_share() const {
    const auto is_late = [](const SeenRequest& request) {
      return !request.range.empty() && std::stoull(request.range.substr(6)) > kLargeBytes / 4 * 3;
    };
    proxy.inject({.kind = StoreFault::Kind::kHang, .times = StoreFault::kAlways, .when = is_late});
  }
};

void skip_without(const std::string& module) {
  const Ended tried =
      Bench().shell("exec \"${UNDERSTUDY_PYTHON:-python3}\" -Bc 'import " + module + "'");
  if (tried.status == 0) return;
  std::cout << "Python cannot import " << module << ": " << tried.messages << std::flush;
  std::_Exit(77);
}

std::string table_of_points() { return "x,y\n" + random_edges(2000, "", ".5,"); }

}  // namespace

BOOST_FIXTURE_TEST_SUITE(runs, BucketBench, *boost::unit_test::fixture<SkipWithoutStore>())

BOOST_AUTO_TEST_CASE(objects_give_the_bytes_that_files_give) {
  const std::string edges = random_edges(3000);
  add("a graph+1.txt.gz", gzip(edges));
  add("g.e", edges);
  add("g.v", "5000\n");
  add("g.npy", npy<std::int32_t>("'<i4'", "(4, 2)", {1, 2, 2, 3, 5, 6, 7, 5}));
  add("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n9 9 2\n1 2\n2 3\n");
  for (const char* name : {"'a graph+1.txt.gz'", "g.e", "g.npy", "g.mtx"})
    expect_same("wcc --workers 2 ", name);
  BOOST_TEST(rows_of(result_of("wcc " + url("g.e"))).contains(5000));

  add("points.csv", table_of_points());
  expect_same("kmeans --workers 2 --clusters 3 --output model=model.npy ", "points.csv");
  put("model.npy", read_text(folder / "model.npy"));
  expect_same("kmeans " + url("points.csv") + " --input model=", "model.npy");
}

BOOST_AUTO_TEST_CASE(a_prefix_is_read_like_a_folder) {
  add("parts/part-10.csv", "x,y\n9,1.5");
  add("parts/part-2.csv.gz", gzip(table_of_points()));
  add("parts/day=1/part-0.csv", "x,y\n3,4.5\n");
  add("parts/day=1/part-1.csv", "");
  for (const char* name : {"parts/_SUCCESS", "parts/.part-2.crc", "parts/_logs/a"}) add(name, "?");
  put("parts/day=1_$folder$", "");
  put("parts-of-another.csv", "?");
  for (const char* name : {"parts", "parts/"})
    expect_same("kmeans --workers 2 --clusters 3 ", name);

  put("parts/part-11.csv", "x,y\n1,2\n1,two\n");
  expect_error(run("kmeans --clusters 3 " + url("parts")), 2, {url("parts/part-11.csv") + ":3: "});
  put("parts/notes.txt", "?");
  expect_error(run("kmeans --clusters 3 " + url("parts")), 2, {"are not named like the parts"});
  put("parts/old/part-0.csv", "?");
  expect_error(run("kmeans --clusters 3 " + url("parts")), 2, {"'old' in it is not a part file"});
  put("open/_temporary/0/part-0", "1 2\n");
  expect_error(run("wcc " + url("open")), 2, {"has not finished"});
}

BOOST_AUTO_TEST_CASE(a_missing_object_or_an_empty_prefix_is_refused_or_skipped) {
  for (const std::string& missing : {url("none"), url("none/")}) {
    expect_error(run("wcc " + missing), 2, {"cannot read " + missing + ": there is no such"});
    BOOST_TEST(run("wcc --skip-if-missing " + missing).report.at("status") == "skipped");
  }
  put("empty/_SUCCESS", "");
  expect_error(run("wcc " + url("empty")), 2, {url("empty") + " is a folder with no part files"});
}

BOOST_AUTO_TEST_CASE(each_host_fetches_about_its_own_share) {
  const std::string expected = add_large_graph();
  BOOST_TEST_REQUIRE(shell("exec \"$U\" keygen key").status == 0);
  proxy.clear_log();
  const auto root =
      start("wcc " + url("large") + " --workers 4 --nodes 2 --listen 127.0.0.1:0 --key key");
  const std::string address = root->await_event({{"event", "run_started"}}).at("address");
  const std::unique_ptr<FaultProxy> second = store.new_proxy();
  const std::string join = "\"$U\" join " + address + " --key key";
  expect_error(shell("AWS_SECRET_ACCESS_KEY=wrong exec " + join), 69, {url("large")});

  // The hosts share the run directory, so only a name of its own gives the second another cache.
  const std::string apart = "unshare --uts sh -c 'hostname second && exec \"$@\"' - ";
  const bool is_apart = shell(apart + "true").status == 0;
  const Ended node =
      shell("AWS_ENDPOINT_URL=" + second->url() + " exec " + (is_apart ? apart : "") + join);
  BOOST_TEST(node.status == 0, node.messages);
  BOOST_TEST(root->wait().says("read " + url("large") + ": 1000 vertices"));
  BOOST_TEST((output() == expected));
  for (const FaultProxy* host : {&proxy, second.get()}) {
    BOOST_TEST(fetched_bytes(*host) > kLargeBytes / (is_apart ? 2 : 3));
    BOOST_TEST(fetched_bytes(*host) < kLargeBytes / 2 + (std::size_t{3} << 19U));
  }
  const auto reads_range = [](const SeenRequest& request) { return !request.range.empty(); };
  BOOST_TEST(std::ranges::count_if(second->requests(), std::not_fn(reads_range)) == 1);
}

BOOST_AUTO_TEST_CASE(a_worker_that_is_killed_while_it_fetches_keeps_what_it_had) {
  const std::string expected = add_large_graph();
  proxy.clear_log();
  hold_last_share();
  const auto running = start("wcc " + url("large") + " --workers 4 --processes 4");
  await_faults(1);
  BOOST_TEST(running->signal_child(running->pid_of(3), SIGKILL));
  running->await_event({{"event", "worker_failed"}});
  proxy.heal();
  proxy.inject({.kind = StoreFault::Kind::kReset, .times = 3});
  BOOST_TEST(running->wait().status == 0);
  BOOST_TEST((output() == expected));
  BOOST_TEST(fetched_bytes(proxy) < kLargeBytes / 3 * 4);
}

BOOST_AUTO_TEST_CASE(an_object_that_is_replaced_during_the_run_fails_it) {
  add_large_graph();
  hold_last_share();
  const auto running = start("wcc " + url("large") + " --workers 4");
  await_faults(1);
  put("large", read_text(folder / "large").replace(kLargeBytes - 200, 1, "7") + "1 2\n");
  proxy.heal();
  expect_error(running->wait(), 2, {url("large") + " changed while the run was using it"});
}

BOOST_AUTO_TEST_CASE(a_run_resumes_and_is_cached_by_the_etag) {
  add("text", "four\nfive\n");
  const std::string job = "meter --workers 2 --checkpoint-every 1 --cache ";
  const std::string expected = result_of(job + "text");
  const auto stop = [&] {
    const auto running = start_held(job + url("text") + " --name lengths --pause 100", "3", 2);
    running->signal_root(SIGTERM);
    release("3");
    BOOST_TEST_REQUIRE(running->wait().status == 75);
  };
  const auto resume = [&] { return shell("exec \"$T\" resume lengths"); };
  stop();
  put("text", "nine\nten\n\n");
  expect_error(resume(), 2, {"the file " + url("text") + " has changed"});
  put("text", "four\nfive\n");
  proxy.clear_log();
  const Ended resumed = resume();
  BOOST_TEST(resumed.says("resum"), resumed.messages);
  BOOST_TEST(output() == expected);
  BOOST_TEST(fetched_bytes(proxy) == 0U);

  const std::string cached = "wcc --cache " + put("edges", "1 2\n2 3\n");
  BOOST_TEST(!run(cached).all("worker_started").empty());
  BOOST_TEST(run(cached).all("worker_started").empty());
  put("edges", "1 2\n4 3\n");
  BOOST_TEST(!run(cached).all("worker_started").empty());
  BOOST_TEST(rows_of(output()).size() == 4U);
}

BOOST_AUTO_TEST_CASE(a_result_in_a_bucket_is_cached_and_stands_for_its_name) {
  const std::string job = "wcc --cache --name parts " + put("edges", "1 2\n2 3\n") + " -o ";
  const auto computes = [&](const std::string& output) {
    const Ended ended = run(job + output);
    BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
    return !ended.all("worker_started").empty();
  };
  BOOST_TEST(computes(url("first.tsv")));
  BOOST_TEST(!computes(url("first.tsv")));
  BOOST_TEST(computes(url("second.tsv")));
  BOOST_TEST(rows_of(result_of("wcc @parts")).size() == 3U);
  put("second.tsv", "1\t7\n");
  expect_error(run("wcc @parts"), 2, {url("second.tsv") + ", which has changed"});
  BOOST_TEST(computes(url("second.tsv")));
}

BOOST_AUTO_TEST_CASE(the_list_of_bad_records_names_the_url_and_may_go_to_one) {
  const std::string edges = random_edges(3000);
  const std::string job = "wcc --max-bad-records 1 " + put("edges", edges + "7\n" + edges);
  BOOST_TEST(run(job).report.at("result").at("bad_records") == 1);
  const std::string list = read_text(folder / "out.tsv.bad-records.csv");
  BOOST_TEST(contains(list, "\n" + url("edges") + ","), list);

  const std::string to_bucket = " --bad-records " + url("bad.csv");
  BOOST_TEST(run(job + to_bucket).report.at("result").at("bad_records") == 1);
  BOOST_TEST(engine::S3Client().get(url("bad.csv")).value_or("") == list);
  put("edges", edges);
  BOOST_TEST(run(job + to_bucket).report.at("result").at("bad_records") == 0);
  BOOST_TEST(!engine::S3Client().head(url("bad.csv")));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(parquet, BucketBench,
                         *boost::unit_test::fixture(+[] { skip_without("pyarrow"); }))

BOOST_AUTO_TEST_CASE(parquet_is_read_by_range) {
  const Ended written = shell(R"(mkdir -p t/src=1 t/src=2; "${UNDERSTUDY_PYTHON:-python3}" -c '
import os, pyarrow as pa, pyarrow.parquet as pq
for src in 1, 2:
    table = pa.table({"dst": range(src, 2000), "blob": [os.urandom(999) for _ in range(src, 2000)]})
    pq.write_table(table, f"t/src={src}/part-0.parquet", row_group_size=1000)')");
  BOOST_TEST_REQUIRE(written.status == 0, written.messages);
  for (const std::string name : {"t/src=1/part-0.parquet", "t/src=2/part-0.parquet"})
    put(name, read_text(folder / name));
  proxy.clear_log();
  expect_same("wcc --workers 2 --columns src,dst ", "t");
  BOOST_TEST(fetched_bytes(proxy) < file_size(folder / "t/src=1/part-0.parquet") / 2);
  put("t/src=2/part-0.parquet", "PAR1 and no more");
  expect_error(run("wcc --workers 1 " + url("t")), 2,
               {url("t/src=2/part-0.parquet") + " is damaged"});
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(from_python, BucketBench,
                         *boost::unit_test::fixture(+[] { skip_without("understudy._native"); }))

BOOST_AUTO_TEST_CASE(urls_pass_through_the_python_functions) {
  const std::string python = "exec \"${UNDERSTUDY_PYTHON:-python3}\" -B ";
  folder.write("write.py", R"(import pandas
pandas.DataFrame({"key": [30, 10, 20, 40], "x": [0.5, 1, 8, 9]}).to_parquet("t.parquet"))");
  BOOST_TEST_REQUIRE(shell(python + "write.py").status == 0);
  folder.write("read.py", R"(import sys, understudy
url, output = sys.argv[1:]
local, remote = (understudy.kmeans(path, clusters=2, id="key") for path in ("t.parquet", url))
assert remote["id"].tolist() == [30, 10, 20, 40] and remote.equals(local), remote
for place in "out.tsv", output:
    understudy.run("kmeans", url, clusters=2, id="key", output=place))");
  const std::string table = put("t.parquet", read_text(folder / "t.parquet"));
  const Ended ended = shell(python + "read.py " + table + " " + url("out.tsv"));
  BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
  BOOST_TEST(engine::S3Client().get(url("out.tsv")).value_or("none") == output());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
