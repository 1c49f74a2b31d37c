// Which bytes of an object the readers fetch. A reader that touched any others would crash.
#include <boost/test/unit_test.hpp>
#include <fstream>
#include <future>
#include <map>

#include "formats/bytes/object_cache.hpp"
#include "formats/graphs/graph_files.hpp"
#include "formats/inspection.hpp"
#include "runs/directory/stored_run.hpp"
#include "runs/inputs/bad_record_lists.hpp"
#include "runs/inputs/input_hasher.hpp"
#include "tests/formats/bytes/packing.hpp"
#include "tests/runs/inputs/bucket.hpp"
#include "tests/runs/small_run.hpp"

namespace understudy::testing {
namespace {

using namespace engine;

constexpr std::size_t kMebibyte = std::size_t{1} << 20U;
// A wide third column makes a large file quick to parse.
const std::string kNote(100, 'x');

struct Ranges : Bucket {
  /// What each of three workers makes of the file, if each is alone on its host.
  std::string read_apart(const std::string& path) try {
    constexpr std::size_t kWorkers = 3;
    std::vector<std::unique_ptr<GraphFiles>> hosts;
    while (hosts.size() < kWorkers) {
      const Source source{path, {}, "edges", folder / std::to_string(++caches)};
      hosts.push_back(std::make_unique<GraphFiles>(source, GraphNeeds()));
    }
    std::atomic<std::uint64_t> sum = 0;
    const auto add = [&](const EdgeBatch& batch) {
      for (const std::string_view id : batch.texts) sum += std::hash<std::string_view>()(id);
      for (std::size_t at = 0; batch.texts.empty() && at < batch.size; ++at)
        sum += batch.edges[at].source * 1001 + batch.edges[at].target;
    };
    const auto outcome = hosts[0]->settle([&](const GraphRules& rules) {
      GraphFindings all;
      for (std::size_t worker = 0; worker < kWorkers; ++worker) {
        const GraphReader& reader = hosts[worker]->edges();
        all.add({read_in_pieces(reader, share_of(reader, worker, kWorkers, rules), rules, add)});
      }
      return all;
    });
    return std::to_string(outcome.findings.edges.records) + " records, " + std::to_string(sum) +
           ", " + hosts[0]->describe(outcome);
  } catch (const InputError& error) {
    return error.what();
  }

  void expect_same(const std::string& text, const std::string& words) {
    const std::string local = read_apart(folder.write("edges", text));
    BOOST_TEST(contains(local, words), local);
    const std::string url = put("edges", text);
    proxy.clear_log();
    BOOST_TEST(read_apart(url) == local);
  }

  TemporaryFolder folder;
  int caches = 0;
};

bool is_readable(const char* address) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    const auto place = reinterpret_cast<std::uintptr_t>(address);
    if (place < std::stoull(line.substr(line.find('-') + 1), nullptr, 16))
      return line[line.find(' ') + 1] == 'r';
  }
  return false;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(ranges, Ranges, *boost::unit_test::fixture<SkipWithoutStore>())

BOOST_AUTO_TEST_CASE(a_block_is_fetched_once_for_a_host_and_is_unreadable_until_then) {
  const std::string text = random_edges(9 * kMebibyte, "", " ", " " + kNote + "\n");
  const ObjectListing listing = list_objects(put("edges", text));
  const ObjectCache first(listing, folder / "cache");
  first.fetch(first.bytes(0).substr(5 * kMebibyte, 10));
  BOOST_TEST(is_readable(&first.bytes(0)[5 * kMebibyte]));
  BOOST_TEST(!is_readable(&first.bytes(0)[4 * kMebibyte]));

  const auto read_all = [&] {
    const ObjectCache cache(listing, folder / "cache");
    cache.fetch_all();
    return cache.bytes(0) == text;
  };
  std::future<bool> other = std::async(read_all);
  BOOST_TEST(read_all());
  BOOST_TEST(other.get());
  BOOST_TEST(fetched_bytes(proxy) == text.size());
}

BOOST_AUTO_TEST_CASE(hosts_fetch_the_sample_and_their_own_share_of_an_edge_list) {
  for (const std::string end : {"\n", "\r"}) {
    const std::string text = random_edges(9 * kMebibyte, "", ",", "," + kNote + end);
    expect_same("from,to,note\n" + text, "records");
    BOOST_TEST(fetched_bytes(proxy) < text.size() + 3 * kMebibyte);
  }
}

BOOST_AUTO_TEST_CASE(readers_fetch_what_lies_beyond_their_share) {
  const std::string plain = random_edges(2 * kMebibyte, "", ",", "," + kNote + "\n");
  const std::string lines = random_edges(2 * kMebibyte, "", " ", " " + kNote + "\n");
  const std::string header = "from,to,note\n";
  expect_same(header + plain + "1,2,\"" + lines + "\"\n" + plain, "records");
  expect_same(header + plain + "1,2," + std::string(3 * kMebibyte, 'y') + "\n" + plain, "records");
  expect_same(random_edges(2 * kMebibyte, "# ", " ", kNote + "\n") + header + plain, "a header");
  expect_same(header + plain + plain + "1,,\n" + plain, "an endpoint is missing");
  expect_same(header + plain + plain + random_edges(30'000, "a", ",b"), "because of 'a");
  const std::string words = random_edges(4 * kMebibyte, "v", ",w", "," + kNote + "\n");
  expect_same("ann,bob,note\n" + words + "v1,bob,note\n", "no header");
  expect_same("ann,bob,note\n" + words, "nothing shows that this line is an edge");
  expect_same("1000 20\n" + random_edges(2 * kMebibyte, "", std::string(100, ' ')), "");
  expect_same("%%MatrixMarket matrix coordinate pattern general\n1000 1000 9\n" +
                  random_edges(2 * kMebibyte, "", std::string(100, ' ')),
              "declares 9");
}

BOOST_AUTO_TEST_CASE(inspect_fetches_only_the_head) {
  const std::string text = random_edges(40 * kMebibyte, "", " ", " " + kNote + kNote + "\n");
  const std::vector<std::int64_t> ids(5 * kMebibyte, 7);
  const std::map<std::string, std::string> files{
      {"plain", text},
      {"packed", tar({{"edges", text}})},
      {"columns.npy", npy("'<i8'", "(1310720, 4)", ids, true)}};
  for (const auto& [name, bytes] : files) {
    const std::string url = put(name, bytes);
    proxy.clear_log();
    BOOST_TEST(inspect({.path = url, .name = name}, std::nullopt, "").text ==
               inspect({.name = name}, bytes, "").text);
    BOOST_TEST(fetched_bytes(proxy) < bytes.size() / 2);
  }
}

BOOST_AUTO_TEST_CASE(a_job_that_opens_its_input_itself_gets_a_copy) {
  SmallRun small;
  small.request.inputs["start"] = put("start", "3");
  BOOST_TEST(small.run().error == "");
  BOOST_TEST(small.output() == SmallRun::kResult);
}

BOOST_AUTO_TEST_CASE(hosts_that_share_only_a_bucket_pass_on_digests_and_bad_records) {
  JobDescription job{.inputs = {{"in", folder.write("in", std::string(5 * kMebibyte, 'x'))}},
                     .setups = {{"in", {.bad_list = folder / "bad.csv"}}},
                     .staging_folder = url("run/staging")};
  InputFiles& files = job.files["in"] = {job.inputs["in"]};
  files.content.stamp = stamp_files(files);
  const InputHasher hasher(job);
  BOOST_TEST(files.content.digest.size() == 32U);

  const std::string list = "file,line,cause,text\nin,1,too long,x\n";
  S3Client().put(bad_list_of_workers(job, "in"), list);
  EventStream events([](const std::string& /*line*/) {});
  RunEnd end;
  report_bad_lists(job, events, end);
  BOOST_TEST(end.results["bad_records"] == 1);
  BOOST_TEST(read_text(folder / "bad.csv") == list);
  // Another root may yet have to deliver it, so it goes only with the run.
  BOOST_TEST(S3Client().list(prefix + "/").size() == 1U);
  remove_late_files(url("run"));
  BOOST_TEST(S3Client().list(prefix + "/").empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
