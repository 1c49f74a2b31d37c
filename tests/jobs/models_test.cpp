// Sparse tables, many classes and predictions, as a user runs them.
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <random>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

using Cells = std::vector<std::vector<std::string>>;

Cells cells_in(std::string text) {
  std::vector<std::string> lines;
  boost::trim_right_if(text, boost::is_any_of("\n"));
  boost::split(lines, text, boost::is_any_of("\n"));
  Cells cells(lines.size());
  for (std::size_t at = 0; at < lines.size(); ++at)
    boost::split(cells[at], lines[at], boost::is_any_of("\t"));
  return cells;
}

struct Models : Bench {
  static constexpr int kColumns = 12;

  /// Writes the same rows as t.svm, and as t.csv with the columns f1 to f12 and y. Column 7 is
  /// unused.
  void write_sparse(int rows, int classes) {
    std::mt19937 random(rows);
    std::ostringstream csv;
    std::ostringstream svm;
    for (int j = 1; j <= kColumns; ++j) csv << 'f' << j << ',';
    csv << "y\n";
    for (int row = 0; row < rows; ++row) {
      labels.push_back(row < classes ? row : static_cast<int>(random() % classes));
      svm << labels.back();
      table.emplace_back(kColumns);
      for (int j = 0; j < kColumns; ++j) {
        if (j != 6 && random() % (j % classes == labels.back() ? 2 : 8) == 0) {
          table.back()[j] = static_cast<double>((1 + random() % 40) * (1 + j)) / 8;
          svm << ' ' << j + 1 << ':' << table.back()[j];
        }
        csv << table.back()[j] << ',';
      }
      csv << labels.back() << '\n';
      svm << '\n';
    }
    folder.write("t.csv", csv.str());
    folder.write("t.svm", svm.str());
  }

  Ended job(const std::string& command) {
    return shell("exec \"$U\" run " + command + R"( -o out.tsv --report "$RECORD.report")");
  }
  Ended good(const std::string& command) {
    Ended ended = job(command + " --processes 0");
    BOOST_TEST_REQUIRE(ended.status == 0, command << ": " << ended.messages);
    return ended;
  }
  double figure(const std::string& command, const char* name) {
    return good(command).report.at("result").at(name);
  }
  void refuses(const std::string& command, const std::string& cause) {
    remove(folder / "out.tsv");
    expect_error(job(command + " --processes 0"), 2, {cause});
  }

  /// By the model file's own formula.
  std::vector<double> probabilities(const Cells& model, std::size_t row) const {
    std::vector<double> odds;
    for (std::size_t first = 0; first < model.size(); first += kColumns + 1) {
      double score = std::stod(model[first][3]);
      for (int j = 0; j < kColumns; ++j) {
        const auto& term = model[first + 1 + j];
        score += std::stod(term[3]) * (table[row][j] - std::stod(term[1])) / std::stod(term[2]);
      }
      odds.push_back(std::exp(score));
    }
    if (odds.size() == 1) odds.insert(odds.begin(), 1);
    const double sum = std::reduce(odds.begin(), odds.end());
    for (double& value : odds) value /= sum;
    return odds;
  }

  /// The greatest component of the objective's gradient, for an --l2 of 0.01.
  double steepest_slope(const Cells& model) const {
    std::vector<double> gradient(model.size());
    const std::size_t skipped = model.size() == kColumns + 1 ? 1 : 0;
    for (std::size_t row = 0; row < table.size(); ++row) {
      const std::vector<double> p = probabilities(model, row);
      for (std::size_t at = 0; at < model.size(); ++at) {
        const std::size_t k = at / (kColumns + 1) + skipped;
        const std::size_t j = at % (kColumns + 1);
        const double x =
            j == 0 ? 1 : (table[row][j - 1] - std::stod(model[at][1])) / std::stod(model[at][2]);
        const double penalty = j == 0 ? 0 : 0.01 * std::stod(model[at][3]);
        gradient[at] += ((p[k] - (labels[row] == static_cast<int>(k) ? 1 : 0)) * x + penalty) /
                        static_cast<double>(table.size());
      }
    }
    return std::max(std::ranges::max(gradient), -std::ranges::min(gradient));
  }

  std::vector<std::vector<double>> table;
  std::vector<int> labels;
};

BOOST_FIXTURE_TEST_SUITE(models, Models)

BOOST_AUTO_TEST_CASE(logreg_reaches_the_optimum_and_predicts_for_either_layout_and_any_classes) {
  for (const int classes : {2, 4}) {
    table.clear();
    labels.clear();
    write_sparse(90, classes);
    for (const std::string input : {"t.svm --workers 3", "t.svm --standardize",
                                    "t.csv --label y --standardize --workers 2"}) {
      BOOST_TEST_INFO_SCOPE(classes << " classes, " << input);
      const Ended fitted = good("logreg " + input + " --output model=m.tsv");
      BOOST_TEST(fitted.says("kept sparse") == input.starts_with("t.svm"));
      const Cells model = cells_in(read_text(folder / "m.tsv"));
      BOOST_TEST_REQUIRE(model.size() == (classes == 2 ? 1 : classes) * (kColumns + 1));
      BOOST_TEST(steepest_slope(model) < 1e-7);

      BOOST_TEST(figure("logreg " + input + " --input model=m.tsv", "accuracy") ==
                 fitted.report["result"].at("accuracy"));
      const Cells predicted = cells_in(output());
      for (std::size_t row = 0; row < table.size(); ++row) {
        const std::vector<double> p = probabilities(model, row);
        BOOST_TEST_REQUIRE(predicted.at(row).size() == 2 + p.size());
        BOOST_TEST_REQUIRE(std::stoul(predicted[row][0]) == row + 1);
        BOOST_TEST_REQUIRE(std::stol(predicted[row][1]) == std::ranges::max_element(p) - p.begin());
        BOOST_TEST_REQUIRE(std::abs(std::stod(predicted[row].back()) - p.back()) < 1e-12);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(logreg_takes_hundreds_of_classes_but_not_a_column_of_ids) {
  std::string rows;
  for (int row = 0; row < 900; ++row)
    rows += std::to_string(row / 3) + " " + std::to_string(1 + row / 3) + ":1\n";
  folder.write("t.svm", rows);
  BOOST_TEST(figure("logreg t.svm --workers 1 --iterations 4 --l2 1e-4", "accuracy") == 1);
  BOOST_TEST(shell("awk 'NR % 3 == 0' t.svm >ids.svm").status == 0);
  refuses("logreg ids.svm", "300 rows have 300 different labels");
}

BOOST_AUTO_TEST_CASE(logreg_warns_only_if_there_is_no_optimum) {
  const auto warns = [&](const std::string& rows, const std::string& l2) {
    folder.write("t.csv", "x,y\n" + rows);
    return good("logreg t.csv --label y --l2 " + l2).says("there is no optimum");
  };
  const std::string mixed = "1.5,a\n2.5,b\n3.5,a\n4.5,b\n";
  BOOST_TEST(warns("1.5,a\n2.5,a\n3.5,b\n4.5,b\n", "0"));
  BOOST_TEST(warns("1.5,a\n2.5,a\n2.5,b\n4.5,b\n", "0"));
  BOOST_TEST(warns(mixed + "8.5,c\n9.5,c\n", "0"));
  BOOST_TEST(!warns(mixed + "90.5,b\n", "0"));
  BOOST_TEST(!warns("1.5,a\n2.5,a\n3.5,b\n4.5,b\n", "0.01"));
}

BOOST_AUTO_TEST_CASE(kmeans_treats_both_layouts_alike_and_its_models_assign_the_same_clusters) {
  write_sparse(120, 3);
  for (const std::string scaled : {"", " --standardize"}) {
    const std::string options = " --clusters 4 --restarts 2" + scaled;
    const double inertia =
        figure("kmeans t.svm --workers 3 --output model=s.csv" + options, "inertia");
    const std::string clusters = output();
    const auto expect_same = [&](const std::string& command) {
      BOOST_TEST(std::abs(figure("kmeans " + command, "inertia") / inertia - 1) < 1e-12, command);
      BOOST_TEST((output() == clusters), command);
    };
    expect_same("t.csv --label y --output model=d.tsv" + options);
    expect_same("t.svm --input model=s.csv");
    expect_same("t.csv --input model=d.tsv --workers 3");
    expect_same("t.csv --input model=s.csv --label y");
  }
  // Eleven columns have the variance 1, and one is constant.
  BOOST_TEST(std::abs(figure("kmeans t.svm --clusters 1 --standardize", "inertia") - 120 * 11) <
             1e-9);
}

BOOST_AUTO_TEST_CASE(a_wide_table_costs_only_its_values_and_repeated_rows_end_kmeans) {
  folder.write("t.svm", "1 5:0.1 9000000:0.3\n1 5:0.1 9000000:0.3\n0 7:0.7\n0 7:0.7\n0\n");
  const Ended ended = good("kmeans t.svm --clusters 4 --workers 2");
  BOOST_TEST(ended.report.at("result").at("inertia") == 0);
  for (const Json& worker : ended.report.at("workers")) {
    for (const auto& [name, bytes] : worker.at("figures").at("state_bytes").items())
      BOOST_TEST(bytes.get<int>() < 4096, name);
  }
}

BOOST_AUTO_TEST_CASE(a_large_column_in_a_sparse_table_does_not_drown_the_others) {
  write_sparse(60, 2);
  const double inertia = figure("kmeans t.svm --clusters 3", "inertia");
  good("logreg t.svm");
  const double intercept = std::stod(cells_in(output())[0][1]);
  BOOST_TEST(shell("sed 's/$/ 40:1700000000/' t.svm >large.svm").status == 0);
  BOOST_TEST(std::abs(figure("kmeans large.svm --clusters 3", "inertia") / inertia - 1) < 1e-9);
  BOOST_TEST(good("logreg large.svm").says("kept sparse"));
  BOOST_TEST(std::abs(std::stod(cells_in(output())[0][1]) - intercept) < 1e-6);
}

BOOST_AUTO_TEST_CASE(columns_are_matched_by_name_and_others_are_ignored) {
  folder.write("fit.csv", "size,mass,kind\n1.5,9.5,=no\n2.5,8.5,=no\n7.5,1.5,yes\n8.5,2.5,yes\n");
  folder.write("new.csv", "note,mass,who,size\nhello,1.5,ann,9.5\nbye,9.5,bob,0.5\n");
  for (const std::string model : {"model=m.csv", "model=m.tsv.gz"}) {
    good("logreg fit.csv --label kind --output " + model);
    BOOST_TEST(
        !good("logreg new.csv --id who --input " + model).report.at("result").contains("accuracy"));
    const Cells rows = cells_in(output());
    BOOST_TEST((rows[0][0] == "ann" && rows[0][1] == "yes" && rows[1][1] == "=no"), output());

    good("kmeans fit.csv --label kind --clusters 2 --output " + model);
    const Cells fitted = cells_in(output());
    BOOST_TEST(figure("kmeans new.csv --input " + model, "inertia") == 2.5 + 2.5);
    good("kmeans new.csv --output model=again.csv --input " + model);
    BOOST_TEST(read_text(folder / "again.csv").starts_with("size,mass\n"));
    BOOST_TEST((cells_in(output()) == Cells{{"1", fitted[2][1]}, {"2", fitted[0][1]}}));
  }
}

BOOST_AUTO_TEST_CASE(models_of_release_1_still_predict) {
  folder.write("new.csv", "x,y\n0.5,cat\n9.5,dog\n8.5,cat\n");
  folder.write("m.tsv", "(intercept)\t0\t1\t0\nx\t5\t2\t1\n");
  BOOST_TEST(figure("logreg new.csv --label y --input model=m.tsv", "accuracy") == 2.0 / 3);
  folder.write("m.csv", "c1,c2\n0,9\n9,0\n");
  folder.write("swapped.csv", "c2,c1\n0.5,8.5\n");
  good("kmeans swapped.csv --input model=m.csv");
  BOOST_TEST(output() == "1\t1\n");
  folder.write("m.csv", "c1\n0\n9\n");
  BOOST_TEST(good("kmeans new.csv --label y --input model=m.csv").says("matched in their order"));
  BOOST_TEST(output() == "1\t0\n2\t1\n3\t1\n");
}

BOOST_AUTO_TEST_CASE(a_model_that_does_not_fit_is_refused_with_the_cause) {
  write_sparse(30, 3);
  folder.write("few.csv", "f1,f2\n1.5,2.5\n");
  folder.write("bare.csv", "1.5,2.5\n3.5,0.5\n");
  folder.write("zero.svm", "1 0:1 2:1\n");
  good("logreg t.csv --label y --output model=l.csv");
  good("logreg t.svm --output model=s.csv");
  good("kmeans t.csv --label y --output model=k.csv");
  good("kmeans t.csv --label y --output model=k.json");
  BOOST_TEST(shell("head -n 20 l.csv >cut.csv").status == 0);
  refuses("logreg few.csv --input model=l.csv", "the table has no column 'f3'");
  refuses("kmeans few.csv --input model=k.csv", "the table has no column 'f3'");
  refuses("kmeans bare.csv --input model=k.csv", "it has 12 features and the table 2");
  refuses("logreg t.svm --input model=l.csv", "its feature 'f1' is not a LIBSVM file's index 1");
  refuses("logreg zero.svm --input model=s.csv", "the table has the index 0");
  good("kmeans t.svm --output model=bare.tsv");
  refuses("kmeans zero.svm --input model=bare.tsv", "it has 12 features and the table 3");
  good("kmeans t.svm --standardize --output model=k.npy");
  refuses("kmeans t.svm --input model=k.npy", "it has 24 features and the table 12");
  folder.write("years.tsv", "# 2019\t2020\n1\t2\n");
  folder.write("later.csv", "2020,2021\n1.5,2.5\n");
  refuses("kmeans later.csv --header --input model=years.tsv", "the table has no column '2019'");
  refuses("logreg t.csv --input model=k.csv", "not a model from logreg");
  refuses("logreg t.csv --input model=cut.csv", "ends before its last feature");
  refuses("kmeans t.csv --input model=l.csv", "not a kmeans model");
  refuses("kmeans t.csv --input model=k.json", "JSON");
}

BOOST_AUTO_TEST_CASE(a_crash_at_any_point_changes_nothing) {
  write_sparse(30, 3);
  good("logreg t.svm --output model=m.csv");
  for (const std::string command :
       {"logreg t.svm --iterations 3 --l2 0", "logreg t.svm --input model=m.csv",
        "kmeans t.svm --standardize --clusters 2 --restarts 1 --iterations 1"}) {
    const Ended ended =
        shell("exec \"$U\" check " + command + " --workers 2 --processes 0 --max-crashes 30");
    BOOST_TEST(ended.status == 0, command << ": " << ended.messages << ended.standard_output);
  }
  const Ended struck =
      job("kmeans t.svm --standardize --workers 3 --processes 3 --checkpoint-every 1000 --fault "
          "kill:1@3");
  BOOST_TEST(struck.report.at("recoveries").at(0).at("workers") == Json::array({1}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
