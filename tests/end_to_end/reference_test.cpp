// PageRank against published answers. The data is not part of the project.

#include <cstdlib>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

std::filesystem::path data_folder() {
  const char* folder = ::secure_getenv("UNDERSTUDY_TEST_DATA");
  return std::filesystem::absolute(folder != nullptr && *folder != '\0' ? folder : ".") / "data";
}

struct SkipWithoutData {
  SkipWithoutData() {
    if (exists(data_folder() / "graphalytics")) return;
    std::puts("skipped: UNDERSTUDY_TEST_DATA does not name the reference data");
    std::fflush(stdout);
    std::_Exit(77);
  }
};

BOOST_TEST_GLOBAL_FIXTURE(SkipWithoutData);

std::string pagerank_of(const std::filesystem::path& file) {
  return "pagerank '" + (data_folder() / file).string() + "'";
}

void expect_close(const std::string& result, const std::filesystem::path& expected_file) {
  const auto ranks = rows_of(result);
  const auto expected = rows_of(read_text(expected_file));
  BOOST_TEST_REQUIRE(ranks.size() == expected.size());
  BOOST_TEST_REQUIRE(!ranks.empty());
  for (const auto& [id, rank] : expected) {
    BOOST_TEST(ranks.at(id) == rank, boost::test_tools::tolerance(1e-4));
  }
}

BOOST_FIXTURE_TEST_CASE(graphalytics_cases_pass_with_any_number_of_workers, Bench) {
  const std::filesystem::path cases = data_folder() / "graphalytics";
  std::ifstream table(cases / "cases.tsv");
  int found = 0;
  for (std::string line; std::getline(table, line);) {
    std::istringstream cells(line);
    std::vector<std::string> row;
    for (std::string cell; std::getline(cells, cell, '\t');) row.push_back(cell);
    if (row.at(0) != "pagerank") continue;
    ++found;
    const std::string job =
        pagerank_of(cases / row.at(1)) + (row.at(2) == "no" ? " --undirected " : " ") + row.at(3);
    for (const char* workers : {" --workers 1", " --workers 2", " --workers 3", " --workers 7"}) {
      BOOST_TEST_INFO_SCOPE(job + workers);
      const Ended ended = run(job + workers);
      BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
      expect_close(output(), cases / row.at(4));
    }
  }
  BOOST_TEST(found == 4);
}

BOOST_FIXTURE_TEST_CASE(wiki_vote_gives_its_known_figures, Bench) {
  const std::string job = pagerank_of("real/wiki-Vote.txt");
  BOOST_TEST(rows_of(undisturbed(job)).size() == 7115U);
  const Ended ended = run(job + " --top 3");
  BOOST_TEST(ended.says("7115 vertices and 103689 directed edges"), ended.messages);
  std::istringstream lines(output());
  for (const char* id : {"4037\t", "15\t", "6634\t"}) {
    std::string line;
    std::getline(lines, line);
    BOOST_TEST(line.starts_with(id), line);
  }
  BOOST_TEST(lines.peek() == EOF);
}

BOOST_FIXTURE_TEST_CASE(wiki_vote_survives_a_kill_with_the_same_bytes, Bench) {
  const std::string job = pagerank_of("real/wiki-Vote.txt") + " --workers 4";
  const Ended ended = run(job + " --processes 2 --fault kill:1@7");
  expect_right(ended, job);
  BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "confined");
}

}  // namespace
}  // namespace understudy::testing
