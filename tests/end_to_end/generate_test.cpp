// `generate`: the bytes that it writes, and how it ends.

#include <algorithm>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

struct Generating : Bench {
  std::string printed(const std::string& line) {
    const Ended ended = shell(line);
    BOOST_TEST_REQUIRE(ended.status == 0, line << ": " << ended.messages);
    return ended.standard_output;
  }

  std::string checksum(const std::string& words) {
    return printed("\"$U\" generate " + words + " | cksum");
  }

  Json result_of(const std::string& words) {
    printed("\"$U\" run " + words + " --processes 0 -o out.tsv --report report.json");
    return Json::parse(read_text(folder / "report.json")).at("result");
  }
};

BOOST_FIXTURE_TEST_SUITE(generate, Generating)

// Published figures rest on these bytes. Each is several chunks long.
BOOST_AUTO_TEST_CASE(the_bytes_depend_on_the_seed_and_not_on_the_threads) {
  const std::map<std::string, std::string> sums{
      {"kronecker --scale 12 --weights", "1514287085 851478\n"},
      {"grid --side 200 --weights", "1549248421 1196075\n"},
      {"uniform --vertices 3000 --weights --sparse-ids", "1833293276 2081118\n"},
      {"table --rows 9000 --clusters 3 --label", "2929554417 522557\n"},
      {"table --rows 9000 --label --format npy", "301783991 648128\n"}};
  for (const auto& [words, sum] : sums) {
    BOOST_TEST(checksum(words + " --threads 1") == sum, words);
    BOOST_TEST(checksum(words + " --threads 3") == sum, words);
    BOOST_TEST(checksum(words + " --seed 2") != sum, words);
  }
}

BOOST_AUTO_TEST_CASE(sparse_ids_rename_the_vertices_of_the_same_graph) {
  printed(R"("$U" generate kronecker --scale 8 -o dense.txt)");
  printed(R"("$U" generate kronecker --scale 8 --sparse-ids -o sparse.txt)");
  const Json dense = result_of("wcc dense.txt");
  BOOST_TEST(result_of("wcc sparse.txt") == dense);
  BOOST_TEST(rows_of(output()).rbegin()->first > std::int64_t{1} << 62);
}

BOOST_AUTO_TEST_CASE(tables_hold_what_kmeans_and_logreg_can_find) {
  const std::string table = "\"$U\" generate table --rows 2000 --columns 4 --label ";
  printed(table + "--clusters 3 -o points.csv");
  printed(table + "--clusters 3 -o points.npy");
  const double inertia = result_of("kmeans points.csv --clusters 3 --label label")["inertia"];
  BOOST_TEST(inertia == 2000 * 4 * 0.05 * 0.05, boost::test_tools::tolerance(0.1));
  BOOST_TEST(
      result_of("kmeans points.npy --clusters 3 --label 5")["inertia"].get<double>() == inertia,
      boost::test_tools::tolerance(1e-12));
  printed(table + "-o even.csv");
  const double accuracy = result_of("logreg even.csv --label label")["accuracy"];
  BOOST_TEST((accuracy > 0.85 && accuracy < 0.95), accuracy);
}

BOOST_AUTO_TEST_CASE(bad_usage_and_sizes_past_the_limits_are_refused) {
  const std::map<std::string, std::string> causes{
      {"ring", "not 'ring'"},
      {"kronecker --scale 31", "from 1 to 30"},
      {"kronecker --scale 30 --edge-factor 1000", "the limit is 100000000000"},
      {"uniform --vertices 0", "--vertices"},
      {"grid --side 99999", "--side"},
      {"table --rows 100000000000 --columns 2", "200000000000 cells"},
      {"table --label --clusters 1", "two classes"},
      {"grid -o graph.npy", "would hold an edge list"},
      {"table --format npy -o table.csv", "would hold a NumPy array"},
      {"grid -o graph.parquet", "use an extension that matches"},
      {"table -o table.json", "would hold CSV"},
      {"grid -o absent/graph.txt", "cannot write absent/graph.txt"}};
  for (const auto& [words, cause] : causes) {
    expect_error(shell("exec \"$U\" generate " + words), 2, {cause});
  }
}

BOOST_AUTO_TEST_CASE(a_name_that_asks_for_compression_gets_it) {
  const std::string grid = "\"$U\" generate grid --side 9";
  BOOST_TEST(shell(grid + " -o g.txt.gz && gzip -dc g.txt.gz").standard_output ==
             shell(grid).standard_output);
}

BOOST_AUTO_TEST_CASE(a_stop_or_a_full_disk_leaves_the_older_file) {
  const std::string endless = "\"$U\" generate uniform --edges 100000000000 --threads 1";
  folder.write("graph.txt", "older");
  // The limit on a file's size stands for a full disk, and later keeps a broken stop from filling
  // one.
  BOOST_TEST(shell("ulimit -f 100; exec " + endless + " -o graph.txt").status == 1);
  const auto running = start_shell("ulimit -f 4000000; exec " + endless + " -o graph.txt");
  await("a draft", [&] {
    return std::ranges::any_of(files_in("."), [](const std::filesystem::path& file) {
      std::error_code gone;
      return file_size(file, gone) > 100 && !gone;
    });
  });
  running->signal_root(SIGINT);
  BOOST_TEST(running->wait().status == 75);
  BOOST_TEST(files_in(".").size() == 1);
  BOOST_TEST(read_text(folder / "graph.txt") == "older");
  BOOST_TEST(shell("{ " + endless + "; echo $? >&2; } | head -n 1").messages == "0\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
