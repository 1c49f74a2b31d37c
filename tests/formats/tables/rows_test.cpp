// `Input::rows` in each layout and type, and `Input::saved_table`.
#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/support/temporary_folder.hpp"
#include "understudy/parameter.hpp"

namespace understudy::testing {
namespace {

struct ReadsRows : Job {
  ReadsRows(const std::string& path, int worker = 0, int workers = 1) {
    detail::JobAccess::place(*this, worker, workers);
    input.set_path(path);
  }
  void superstep(Step& /*step*/) override {}

  Input input{this, "data", ""};
};

/// The cells of all workers that are not zero, and the labels.
template <class T>
std::string listed_cells(const std::string& path, const RowOptions& options, int workers) {
  std::string text;
  for (int worker = 0; worker < workers; ++worker) {
    const TableRows<T> rows = ReadsRows(path, worker, workers).input.rows<T>(options);
    if (options.layout != Layout::kAuto)
      BOOST_TEST(rows.is_sparse() == (options.layout == Layout::kSparse));
    for (std::size_t row = 0; row < rows.shape.rows; ++row) {
      const auto cells = rows.read()[row];
      text += rows.labels.at(row);
      for (std::size_t at = 0; at < cells.size(); ++at) {
        if (cells.value(at) != 0 || rows.is_sparse())
          text += " " + rows.name(cells.column(at)) + ":" + detail::to_text(cells.value(at));
      }
      text += "\n";
    }
  }
  return text;
}

BOOST_FIXTURE_TEST_SUITE(table_rows, TemporaryFolder)

BOOST_AUTO_TEST_CASE(each_share_of_a_large_table_is_counted_once_for_all_workers) {
  std::string text;
  for (int row = 0; row < 300'000; ++row)
    text += row == 250'000 ? "1.500,bad,3.5\n" : "1.500,2.5,3.5\n";
  const auto shape_on = [&](int worker, const std::string& shared) {
    ReadsRows job(*this / "table.csv", worker, 3);
    job.input.set_setup({.options = {{"--max-bad-records", "9"}}, .unpacked = *this / shared});
    const Shape shape = job.input.rows<double>({}).shape;
    return std::vector{shape.first_row, shape.rows, shape.total_rows};
  };
  using Sizes = std::vector<std::size_t>;
  write("table.csv", text);
  BOOST_TEST(shape_on(1, "staged/1") == (Sizes{100'000, 100'000, 299'999}));
  BOOST_TEST(shape_on(2, "no/such/folder") == (Sizes{200'000, 99'999, 299'999}));
  // Only a worker that counted the first share again would notice this.
  write("table.csv", text.replace(14 * 50'000, 3, "bad"));
  BOOST_TEST(shape_on(2, "staged/1") == (Sizes{200'000, 99'999, 299'999}));
  BOOST_TEST(shape_on(2, "staged/2") == (Sizes{199'999, 99'999, 299'998}));
}

BOOST_AUTO_TEST_CASE(shares_of_a_large_table_are_right_when_a_cut_falls_within_a_quoted_field) {
  const std::string row = "1.500,2.5,\"ab\"\n";
  std::string rows;
  for (int count = 0; count < 110'000; ++count) rows += row;
  const std::string long_row = "7,8,\"" + std::string(2'000, '\n') + "9,9,x\n\"\n";
  for (const std::string& middle : {row, long_row}) {
    write("table.csv", std::string("a,b,y\n").append(rows).append(middle).append(rows));
    std::size_t next = 0;
    for (const int worker : {0, 1}) {
      ReadsRows job(*this / "table.csv", worker, 2);
      job.input.set_setup({.options = {{"--quotes", "on"}},
                           .unpacked = *this / ("staged/" + std::to_string(middle.size()))});
      const Shape shape = job.input.rows<double>({"y"}).shape;
      BOOST_TEST(shape.total_rows == 220'001U);
      BOOST_TEST(shape.first_row == next);
      next += shape.rows;
    }
    BOOST_TEST(next == 220'001U);
  }
}

BOOST_AUTO_TEST_CASE(every_layout_and_type_holds_the_same_cells) {
  std::mt19937 random(1);
  std::string svm;
  std::string csv;
  for (int row = 0; row < 200; ++row) {
    svm += std::to_string(row % 3);
    for (int column = 1; column <= 9; ++column) {
      const std::string cell =
          random() % 4 == 0 || row == 0 ? std::to_string(random() % 50) + ".25" : "0";
      if (cell != "0") svm += " " + std::to_string(column) + ":" + cell;
      csv += cell + ",";
    }
    svm += "\n";
    csv += std::to_string(row % 3) + "\n";
  }
  for (const auto& [file, label] :
       {std::pair(write("t.svm", svm), ""), {write("t.csv", csv), "10"}}) {
    for (const Layout layout : {Layout::kAuto, Layout::kDense, Layout::kSparse}) {
      BOOST_TEST(listed_cells<double>(file, {label, layout}, 3) == svm);
      BOOST_TEST(listed_cells<float>(file, {label, layout}, 1) == svm);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_libsvm_file_stays_sparse_only_if_it_is) {
  const auto wide = ReadsRows(write("t", "1 0:2 15000000:3\n0\n")).input.rows();
  BOOST_TEST((wide.is_sparse() && wide.values.size() == 2 && wide.shape.columns == 15'000'001));
  BOOST_TEST(wide.name(wide.columns[1]) == "15000000");
  BOOST_TEST(!ReadsRows(write("t", "1 1:2 2:3\n0 2:1\n")).input.rows().is_sparse());
}

BOOST_AUTO_TEST_CASE(a_number_that_no_float_holds_is_a_bad_record) {
  const std::string file = write("t.csv", "x,y\n1,2\n3,1e39\n");
  BOOST_TEST(ReadsRows(file).input.rows<double>().values[3] == 1e39);
  BOOST_CHECK_EXCEPTION(ReadsRows(file).input.rows<float>(), InputError,
                        [&](const InputError& error) {
                          return std::string(error.what())
                              .starts_with(file + ":3: a number is too large for a float");
                        });
}

BOOST_AUTO_TEST_CASE(a_saved_table_is_read_without_guessing) {
  using Cells = std::vector<std::string>;
  const SavedTable csv =
      ReadsRows(write("m.csv", "a,'=b\n#1,\"x,\"\"y\"\n007,\n")).input.saved_table();
  BOOST_TEST((csv.names == Cells{"a", "=b"} && csv.cells == Cells{"#1", "x,\"y", "007", ""}));
  const SavedTable named = ReadsRows(write("m.tsv", "# a,b\tc\n1\t2\n")).input.saved_table();
  BOOST_TEST((named.names == Cells{"a,b", "c"} && named.rows() == 1));
  BOOST_TEST(ReadsRows(write("m.tsv", "a\tb\n1\t2\n")).input.saved_table().rows() == 2);
  BOOST_TEST(ReadsRows(write("m.csv", "[Na],c2\n1,2\n")).input.saved_table().names.at(0) == "[Na]");
  std::string wide = "0";
  for (int column = 1; column < 1 << 20; ++column) wide += "\t0";
  BOOST_TEST(ReadsRows(write("m.tsv", wide)).input.saved_table().columns == 1U << 20U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
