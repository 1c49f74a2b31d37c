// The bundled numeric jobs, as a user runs them.
#include <cmath>
#include <random>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

using Row = std::vector<double>;
using Rows = std::vector<Row>;

/// The numbers of a TSV text, without its first `skipped` columns.
Rows numbers_of(const std::string& text, int skipped = 0) {
  Rows rows;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    rows.emplace_back();
    int column = 0;
    for (std::string cell; std::getline(cells, cell, '\t');) {
      if (column++ >= skipped) rows.back().push_back(std::stod(cell));
    }
  }
  return rows;
}

double squared_gap(const Row& a, const Row& b) {
  double sum = 0;
  for (std::size_t j = 0; j < a.size(); ++j) sum += (a[j] - b[j]) * (a[j] - b[j]);
  return sum;
}

struct Jobs : Bench {
  Ended job(const std::string& command) {
    return shell("exec \"$U\" run " + command + R"( -o out.tsv --report "$RECORD.report")");
  }
  nlohmann::json result(const std::string& command) {
    const Ended ended = job(command);
    BOOST_TEST_REQUIRE(ended.status == 0, command << ": " << ended.messages);
    return ended.report.at("result");
  }
  Rows model(int skipped = 0) const { return numbers_of(read_text(folder / "model.tsv"), skipped); }

  /// Writes t.csv and t.svm: a class, then features of very different sizes, the last constant.
  void write_table(int count) {
    std::mt19937_64 random(count);
    std::normal_distribution<> normal;
    std::ostringstream csv;
    std::ostringstream svm;
    csv.precision(17);
    svm.precision(17);
    for (int index = 0; index < count; ++index) {
      const Row row{normal(random), 50 + 20 * normal(random), 0.01 * normal(random), 0.1};
      signs.push_back(row[0] - (row[1] - 50) / 20 + normal(random) > 0.5 ? 1 : -1);
      csv << (signs.back() > 0 ? "10" : "9");
      svm << signs.back();
      for (std::size_t j = 0; j < row.size(); ++j) {
        csv << ',' << row[j];
        svm << ' ' << j + 1 << ':' << row[j];
      }
      csv << '\n';
      svm << '\n';
      table.push_back(row);
    }
    folder.write("t.csv", csv.str());
    folder.write("t.svm", svm.str());
  }

  /// One plain round of Lloyd's. Returns the inertia before it.
  double lloyd(Rows& centres, std::vector<std::size_t>& nearest) const {
    Rows sums(centres.size(), Row(4));
    double inertia = 0;
    nearest.clear();
    for (const Row& row : table) {
      const auto best = std::ranges::min_element(
          centres, {}, [&](const Row& centre) { return squared_gap(row, centre); });
      nearest.push_back(best - centres.begin());
      inertia += squared_gap(row, *best);
      for (std::size_t j = 0; j < 4; ++j) sums[nearest.back()][j] += row[j];
    }
    for (std::size_t centre = 0; centre < centres.size(); ++centre) {
      const auto size = static_cast<double>(std::ranges::count(nearest, centre));
      for (std::size_t j = 0; j < 4; ++j) centres[centre][j] = sums[centre][j] / size;
    }
    return inertia;
  }

  Rows table;
  Row signs;
};

BOOST_FIXTURE_TEST_SUITE(jobs, Jobs)

BOOST_AUTO_TEST_CASE(heat_is_the_plain_sweep_to_the_last_bit) {
  constexpr int kSize = 5;
  Rows field(kSize + 2, Row(kSize + 2));
  field[0].assign(kSize + 2, 1);
  for (int round = 0; round < 40; ++round) {
    const Rows old = field;
    for (int y = 1; y <= kSize; ++y) {
      for (int x = 1; x <= kSize; ++x) {
        field[y][x] = ((old[y - 1][x] + old[y + 1][x]) + (old[y][x - 1] + old[y][x + 1])) / 4;
      }
    }
  }
  Rows inner;
  for (int y = 1; y <= kSize; ++y) inner.emplace_back(field[y].begin() + 1, field[y].end() - 1);
  for (const std::string workers : {"1", "2", "3", "8"}) {
    result("heat --size 5 --iterations 40 --processes 0 --workers " + workers);
    BOOST_TEST((numbers_of(output()) == inner));
  }
  result("heat --size 1 --iterations 0");
  BOOST_TEST(output() == "0\n");
}

BOOST_AUTO_TEST_CASE(kmeans_takes_the_plain_rounds_from_its_seeds) {
  write_table(300);
  for (const std::string input : {"t.csv --label 1 --workers 1", "t.svm --workers 3"}) {
    const std::string command =
        "kmeans " + input +
        " --clusters 6 --restarts 1 --tolerance 0 --processes 0 --output model=model.tsv";
    result(command + " --iterations 0");
    Rows centres = model();
    for (const Row& seed : centres) BOOST_TEST(std::ranges::count(table, seed) == 1);
    const double inertia = result(command + " --iterations 3").at("inertia");
    std::vector<std::size_t> nearest;
    for (int round = 0; round < 3; ++round) lloyd(centres, nearest);
    for (int centre = 0; centre < 6; ++centre)
      BOOST_TEST(squared_gap(model().at(centre), centres[centre]) < 1e-20);
    BOOST_TEST(std::abs(lloyd(centres, nearest) / inertia - 1) < 1e-12);
    Rows expected;
    for (const std::size_t cluster : nearest) {
      expected.push_back({static_cast<double>(expected.size() + 1), static_cast<double>(cluster)});
    }
    BOOST_TEST((numbers_of(output()) == expected));
  }
}

BOOST_AUTO_TEST_CASE(kmeans_copes_with_few_rows_and_with_repeated_ones) {
  folder.write("few.csv", "1,1\n1,1\n5,5\n1,1\n9,0\n");
  for (const std::string clusters : {"3", "5"}) {
    BOOST_TEST(
        result("kmeans few.csv --workers 7 --processes 0 --restarts 2 --clusters " + clusters)
            .at("inertia") == 0);
    std::map<std::int64_t, double> cluster = rows_of(output());
    BOOST_TEST((cluster[1] == cluster[2] && cluster[1] == cluster[4]));
    BOOST_TEST((cluster[1] != cluster[3] && cluster[1] != cluster[5] && cluster[3] != cluster[5]));
  }
}

BOOST_AUTO_TEST_CASE(logreg_ends_where_the_plain_gradient_vanishes) {
  write_table(200);
  for (const std::string words :
       {"t.csv --label 1 --workers 1", "t.svm --workers 3 --standardize"}) {
    const auto figures =
        result("logreg " + words + " --l2 0.02 --processes 0 --output model=model.tsv");
    BOOST_TEST(shell("cut -f 1-4 model.tsv >numbers.tsv && mv numbers.tsv model.tsv").status == 0);
    const Rows fitted = model(1);  // Mean, scale and coefficient; the intercept's first.
    BOOST_TEST_REQUIRE(fitted.size() == 5);
    Row gradient(5);
    double objective = 0;
    double right = 0;
    for (std::size_t index = 0; index < table.size(); ++index) {
      Row x{1};
      for (int j = 1; j < 5; ++j) x.push_back((table[index][j - 1] - fitted[j][0]) / fitted[j][1]);
      double margin = 0;
      for (int j = 0; j < 5; ++j) margin += signs[index] * x[j] * fitted[j][2];
      for (int j = 0; j < 5; ++j) gradient[j] -= signs[index] * x[j] / (1 + std::exp(margin)) / 200;
      objective += std::log1p(std::exp(-margin)) / 200;
      right += margin > 0 ? 1 : 0;
    }
    for (int j = 1; j < 5; ++j) {
      gradient[j] += 0.02 * fitted[j][2];
      objective += 0.01 * fitted[j][2] * fitted[j][2];
    }
    BOOST_TEST(squared_gap(gradient, Row(5)) < 1e-13);
    BOOST_TEST(std::abs(figures.at("objective").get<double>() - objective) < 1e-12);
    BOOST_TEST(figures.at("accuracy") == right / 200);
    for (int j = 0; j < 5; ++j) BOOST_TEST(numbers_of(output(), 1).at(j).at(0) == fitted[j][2]);
  }
}

BOOST_AUTO_TEST_CASE(threads_processes_and_a_kill_change_no_byte) {
  write_table(4000);
  for (const std::string command : {"heat --size 300 --iterations 9", "logreg t.svm",
                                    "kmeans t.svm --restarts 1 --iterations 9"}) {
    const auto figures = result(command + " --workers 3 --processes 0 --threads 1 --recovery off");
    const std::string calm = output();
    const Ended struck =
        job(command +
            " --workers 3 --processes 3 --threads 3 --checkpoint-every 1000 --fault kill:1@5");
    BOOST_TEST_REQUIRE(struck.status == 0, struck.messages);
    BOOST_TEST(struck.report.at("recoveries").at(0).at("workers") == Json::array({1}));
    BOOST_TEST(struck.report.at("result") == figures);
    BOOST_TEST((output() == calm), command);
  }
}

BOOST_AUTO_TEST_CASE(a_crash_at_any_superstep_changes_nothing) {
  write_table(40);
  for (const std::string command : {"heat --size 4 --iterations 4", "logreg t.svm --iterations 4",
                                    "kmeans t.svm --clusters 3 --restarts 2 --iterations 2"}) {
    const Ended ended = shell("exec \"$U\" check " + command + " --workers 2 --processes 0");
    BOOST_TEST(ended.status == 0, command << ": " << ended.messages << ended.standard_output);
  }
}

BOOST_AUTO_TEST_CASE(bad_tables_are_refused_with_their_cause) {
  const std::vector<std::array<std::string, 3>> cases{
      {"kmeans --clusters 1", "x,y\n1,2\n3,four\n", "bad.csv:3: 'four' in column 2"},
      {"kmeans --clusters 1", "1,2\nnan,4\n", "bad.csv:2: 'nan' in column 1"},
      {"kmeans --clusters 3", "1,2\n3,4\n", "more clusters (3) than rows (2)"},
      {"kmeans --clusters 1", "1e200\n-1e200\n", "overflow"},
      {"kmeans --label z", "x,y\n1,2\n", "no column is named 'z'"},
      {"kmeans", "", "the table is empty"},
      {"logreg --label 1", "", "the table is empty"},
      {"logreg", "0,2\n1,4\n", "--label"},
      {"logreg --label 1", "a,1\na,2\n", "every label is 'a'"},
      {"logreg --label 2", "1,a\n2,\n3,b\n4,a\n", "empty label"},
      {"logreg --label 1", "a,1e200\nb,-1e200\n", "overflow"}};
  for (const auto& [command, text, cause] : cases) {
    folder.write("bad.csv", text);
    expect_error(job(command + " bad.csv --workers 3 --processes 0"), 2, {cause});
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_CASE(reference, Jobs) {
  const char* data = ::secure_getenv("UNDERSTUDY_TEST_DATA");
  const std::filesystem::path tables =
      std::filesystem::path(data != nullptr ? data : ".") / "data/tables";
  std::istringstream lines(read_text(tables / "figures.tsv"));
  std::string line;
  if (!std::getline(lines, line)) {
    std::puts("skipped: UNDERSTUDY_TEST_DATA does not name the reference data");
    std::fflush(stdout);
    remove_all(folder.path());
    std::_Exit(77);
  }
  int files = 0;
  for (; std::getline(lines, line); ++files) {
    std::array<std::string, 9> cells;
    std::istringstream words(line);
    for (std::string& cell : cells) words >> cell;
    const auto& [file, header, label, rows, features, clusters, inertia, objective, right] = cells;
    for (const char* workers : {"1", "2", "5"}) {
      std::ostringstream input;
      input << absolute(tables / file) << " --processes 0 --label " << label << " --workers "
            << workers;
      if (clusters != "-") {
        const double found =
            result("kmeans " + input.str() + " --clusters " + clusters).at("inertia");
        BOOST_TEST(std::abs(found - std::stod(inertia)) < 1e-6, input.str());
      }
      if (objective == "-") continue;
      const auto figures = result("logreg " + input.str() + " --standardize");
      BOOST_TEST(std::abs(figures.at("objective").get<double>() - std::stod(objective)) < 1e-10,
                 input.str());
      BOOST_TEST(figures.at("accuracy") == std::stod(right) / std::stod(rows));
    }
  }
  BOOST_TEST(files >= 4);

  // scikit-learn's multinomial objective, and its best inertia of 100 starts, on standardised
  // features.
  for (const auto& [file, label, objective, inertia] :
       {std::tuple("iris.csv", "5", 0.2436772266, 139.820496),
        {"wine.csv", "1", 0.0918197305, 1277.928489}}) {
    const std::string input =
        "'" + absolute(tables / file).string() + "' --standardize --label " + label;
    BOOST_TEST(std::abs(result("logreg " + input).at("objective").get<double>() - objective) <
               1e-10);
    BOOST_TEST(std::abs(result("kmeans --clusters 3 " + input).at("inertia").get<double>() -
                        inertia) < 1e-6);
  }
}

}  // namespace
}  // namespace understudy::testing
