// The graph jobs against published answers. The data is not part of the project.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <regex>
#include <set>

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

BOOST_AUTO_TEST_SUITE(reference, *boost::unit_test::fixture<SkipWithoutData>())

std::string job_on(const std::string& job, const std::filesystem::path& file) {
  return job + " '" + (data_folder() / file).string() + "'";
}

std::string pagerank_of(const std::filesystem::path& file) { return job_on("pagerank", file); }

// Without its header.
std::vector<std::vector<std::string>> read_table(const std::filesystem::path& file) {
  std::ifstream table(data_folder() / file);
  std::vector<std::vector<std::string>> rows;
  for (std::string line; std::getline(table, line);) {
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, '\t');) rows.back().push_back(cell);
  }
  return {rows.begin() + 1, rows.end()};
}

// Graphalytics writes the greatest 64-bit number for a vertex that BFS does not reach.
void expect_close(const std::string& result, const std::map<std::int64_t, double>& expected) {
  const auto values = rows_of(result);
  BOOST_TEST_REQUIRE(values.size() == expected.size());
  BOOST_TEST_REQUIRE(!values.empty());
  for (const auto& [id, value] : expected) {
    const double actual = values.at(id);
    const bool close =
        value >= 0x1p63 ? actual == HUGE_VAL : std::abs(actual - value) <= 1e-4 * value;
    BOOST_TEST(close, "vertex " << id << " has " << actual << ", not " << value);
  }
}

BOOST_FIXTURE_TEST_CASE(graphalytics_cases_pass_with_any_number_of_workers, Bench) {
  const std::filesystem::path cases = data_folder() / "graphalytics";
  const auto table = read_table(cases / "cases.tsv");
  BOOST_TEST(table.size() == 24U);
  for (const auto& row : table) {
    const auto expected = rows_of(read_text(cases / row.at(4)));
    const std::string job = job_on(row.at(0), cases / row.at(1)) +
                            (row.at(2) == "no" ? " --undirected " : " ") +
                            (row.at(3) == "-" ? "" : row.at(3));
    for (const std::size_t workers : std::vector<std::size_t>{1, 2, 5, expected.size() + 1}) {
      BOOST_TEST_INFO_SCOPE(job << ", " << workers << " workers");
      const Ended ended = run(job + " --workers " + std::to_string(workers));
      BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
      expect_close(output(), expected);
    }
  }
}

// The figures are from igraph, and the rank from NetworkX. Each modularity is the best of ten runs.
BOOST_FIXTURE_TEST_CASE(analytics_agree_with_igraph_and_networkx, Bench) {
  struct Known {
    std::string file;
    double strong_components, core_sum, central_vertex, betweenness;
    std::string seeds;
    double first_seed_rank, leiden, louvain;
  };
  const std::vector<Known> graphs{
      {"wiki-Vote.txt", 5816, 105076, 0, 0, "3,8", 0.16449643982324813, 0.4303, 0.4271},
      {"facebook_combined.txt", 4039, 108567, 1684, 537944.0088763082, "0,5", 0.15214037309546768,
       0.8359, 0.8350},
      {"email-Eu-core.csv", 203, 17148, 160, 72626.49703228383, "0,5", 0.08630076098673753, 0.4347,
       0.4329},
      {"power.graph", 1, 8573, 0, 0, "1,6", 0.09940262058412977, 0.9392, 0.9369},
      {"foodweb-baydry.konect", 26, 2683, 18, 6209.1498199584385, "1,6", 0.11093513803181661,
       0.1829, 0.1814}};
  for (const Known& known : graphs) {
    BOOST_TEST_INFO_SCOPE(known.file);
    const auto result = [&](const std::string& job) {
      const Ended ended = run(job_on(job, "real/" + known.file) + " --workers 2");
      BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
      return ended.report.at("result");
    };
    BOOST_TEST(result("scc").at("components") == known.strong_components);
    result("kcore");
    double core_sum = 0;
    for (const auto& [id, core] : rows_of(output())) core_sum += core;
    BOOST_TEST(core_sum == known.core_sum);
    result("pagerank --seeds " + known.seeds);
    BOOST_TEST(std::abs(rows_of(output()).at(std::stoi(known.seeds)) - known.first_seed_rank) <
               1e-9);
    BOOST_TEST(result("leiden").at("modularity") >= 0.98 * known.leiden);
    BOOST_TEST(result("louvain").at("modularity") >= 0.98 * known.louvain);
    if (known.betweenness == 0) continue;  // It takes seconds.
    result("betweenness --top 1");
    BOOST_TEST(
        std::abs(rows_of(output()).at(std::lround(known.central_vertex)) / known.betweenness - 1) <
        1e-12);
  }
}

BOOST_FIXTURE_TEST_CASE(real_graphs_give_their_known_figures, Bench) {
  int found = 0;
  for (const auto& row : read_table("real/figures.tsv")) {
    ++found;
    for (const char* workers : {" --workers 1", " --workers 2", " --workers 5"}) {
      BOOST_TEST_INFO_SCOPE(row.at(0) << workers);
      const auto run_job = [&](const std::string& job, const std::string& options) {
        const Ended ended = run(job_on(job, "real/" + row.at(0)) + workers + options);
        BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
        return ended.report.at("result");
      };
      const auto counts = run_job("pagerank", std::string(" --top 3 --self-loops drop") +
                                                  (row.at(1) == "no" ? " --undirected" : ""));
      BOOST_TEST(counts.at("vertices") == std::stod(row.at(2)));
      BOOST_TEST(counts.at("edges") == std::stod(row.at(3)));
      std::string top;
      std::istringstream lines(output());
      for (std::string id, rank; lines >> id >> rank;) top += (top.empty() ? "" : ",") + id;
      BOOST_TEST(top == row.at(7));

      run_job("wcc", "");
      std::map<double, int> sizes;
      int largest = 0;
      for (const auto& [id, label] : rows_of(output())) largest = std::max(largest, ++sizes[label]);
      BOOST_TEST(sizes.size() == std::stoul(row.at(4)));
      BOOST_TEST(largest == std::stoi(row.at(5)));

      run_job("lcc", " --undirected");
      double sum = 0;
      for (const auto& [id, clustering] : rows_of(output())) sum += clustering;
      BOOST_TEST(std::abs(sum / std::stod(row.at(2)) - std::stod(row.at(6))) < 1e-6);
    }
  }
  BOOST_TEST(found == 7);
}

BOOST_FIXTURE_TEST_CASE(pagerank_counts_the_self_loops_of_a_real_graph, Bench) {
  BOOST_TEST_REQUIRE(run(pagerank_of("real/email-Eu-core.csv") + " --top 3").status == 0);
  BOOST_TEST(std::regex_match(output(), std::regex("1\t.*\n130\t.*\n160\t.*\n")), output());
}

BOOST_FIXTURE_TEST_CASE(the_roads_of_rome_have_their_known_lengths, Bench) {
  BOOST_TEST_REQUIRE(run(job_on("sssp", "real/rome99.gr") + " --source 1 --top 1").status == 0);
  BOOST_TEST(output() == "2966\t69102\n");
}

BOOST_FIXTURE_TEST_CASE(each_format_gives_its_figures_or_its_refusal, Bench) {
  const auto table = read_table("formats/figures.tsv");
  BOOST_TEST(table.size() == 23U);
  for (const auto& row : table) {
    BOOST_TEST_INFO_SCOPE(row.at(0));
    const Ended ended =
        run(job_on("pagerank", "formats/" + row.at(0)) + " --workers 3 --self-loops drop");
    if (row.at(1).starts_with("refuse")) {
      std::smatch cause;
      BOOST_TEST_REQUIRE(
          std::regex_search(row.at(1), cause, std::regex("not square|complex|array|vector")));
      expect_error(ended, 2, {row.at(0), cause.str()});
      continue;
    }
    BOOST_TEST(ended.report.at("result").at("vertices") == std::stod(row.at(1)));
    BOOST_TEST(ended.report.at("result").at("edges") == std::stod(row.at(2)));
    BOOST_TEST_REQUIRE(run(job_on("wcc", "formats/" + row.at(0))).status == 0);
    std::set<double> labels;
    for (const auto& [id, label] : rows_of(output())) labels.insert(label);
    BOOST_TEST(labels.size() == std::stoul(row.at(3)));
    remove(folder / "out.tsv");
  }
}

// Ids and labels are equal as text. Only fractions may differ, and a little.
void expect_same_rows(const std::string& result, const std::string& expected) {
  std::istringstream got(result);
  std::istringstream wanted(expected);
  BOOST_TEST(std::ranges::count(result, '\n') == std::ranges::count(expected, '\n'));
  for (std::string one, other; std::getline(got, one) && std::getline(wanted, other);) {
    if (one == other) continue;
    const std::size_t value = other.find('\t') + 1;
    BOOST_TEST_REQUIRE(
        (one.substr(0, value) == other.substr(0, value) && contains(other.substr(value), ".")),
        one << " is not " << other);
    BOOST_TEST(std::stod(one.substr(value)) == std::stod(other.substr(value)),
               boost::test_tools::tolerance(1e-6));
  }
}

// A case that has both a result and a refusal is ambiguous, and either is right.
void check_case(Bench& bench, const std::filesystem::path& files) {
  for (const char* workers : {"1", "2", "7"}) {
    BOOST_TEST_INFO_SCOPE(files << ", " << workers << " workers");
    const auto line_of = [&](const char* name) {
      const std::string text = read_text(files / name);
      return text.substr(0, text.find('\n'));
    };
    const Ended ended = bench.shell("cd '" + files.string() + "' && exec \"$U\" run " +
                                    line_of("args") + " --workers " + workers);
    if (ended.status == 0 && exists(files / "expected")) {
      expect_same_rows(ended.standard_output, read_text(files / "expected"));
      continue;
    }
    BOOST_TEST((ended.status == 2 && exists(files / "refusal")), ended.messages);
    BOOST_TEST(ended.standard_output.empty());
    BOOST_TEST(std::regex_search(ended.messages, std::regex(line_of("refusal"), std::regex::icase)),
               ended.messages);
  }
}

BOOST_FIXTURE_TEST_CASE(each_input_case_gives_its_result_or_its_refusal, Bench) {
  for (const auto& [name, least] : {std::pair("../cases", 15), {"../more-cases", 28}}) {
    int found = 0;
    for (const std::filesystem::path& files :
         std::filesystem::directory_iterator(data_folder() / name)) {
      if (!is_directory(files)) continue;
      ++found;
      check_case(*this, files);
    }
    BOOST_TEST(found >= least);
  }
}

BOOST_FIXTURE_TEST_CASE(wiki_vote_survives_a_kill_with_the_same_bytes, Bench) {
  const std::string job = pagerank_of("real/wiki-Vote.txt") + " --workers 4";
  const Ended ended = run(job + " --processes 2 --fault kill:1@7");
  expect_right(ended, job);
  BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "confined");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
