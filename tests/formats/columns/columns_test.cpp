// Graphs and tables in typed columns. tests/python has the tests that need Apache Arrow.

#include <cmath>

#include "formats/tables/table_reader.hpp"
#include "formats/writers/result_encoder.hpp"
#include "tests/formats/columns/streams.hpp"
#include "tests/formats/graphs/graph_checks.hpp"

namespace understudy::testing {
namespace {

using engine::ColumnType;

StreamColumn integer_column(const std::string& name, const std::vector<std::int64_t>& all) {
  return numbers(name, ColumnType::kInteger, all);
}

StreamColumn double_column(const std::string& name, const std::vector<double>& all) {
  return numbers(name, ColumnType::kDouble, all);
}

// Each row as "label:values ", or the error.
std::string rows_of_stream(const std::string& bytes, const std::string& label,
                           const Options& options = {}) try {
  const engine::Content content({"t", engine::parse_read_options(options)}, bytes);
  std::string text;
  for (std::size_t part = 0; part < 3; ++part) {
    const Table table = read_table(content, label, part, 3).data;
    for (std::size_t at = 0; at < table.values.size(); ++at) {
      const std::size_t width = table.shape.columns;
      if (at % width == 0 && !table.labels.empty()) text += table.labels[at / width] + ":";
      text += detail::to_text(table.values[at]) + ((at + 1) % width == 0 ? " " : ",");
    }
  }
  return text;
} catch (const InputError& error) {
  return error.what();
}

BOOST_FIXTURE_TEST_SUITE(typed_columns, GraphChecks)

BOOST_AUTO_TEST_CASE(ids_keep_their_type_unless_an_option_changes_it) {
  const std::string digits = column_stream({texts("to", {"7", "8"}), texts("from", {"1", "2"})});
  reads(digits, "'1'>'7' '2'>'8' ");
  reads(digits, "1>7 2>8 ", {{"--ids", "numbers"}});
  const std::string mixed = column_stream({integer_column("", {1}), double_column("", {2})});
  reads(mixed, "1>2 ");
  reads(mixed, "'source:1'>'target:2' ", {{"--bipartite", "true"}});
  reads(column_stream({integer_column("", {1}), texts("", {"a"})}), "'1'>'a' ");
}

BOOST_AUTO_TEST_CASE(a_cell_that_is_no_id_is_a_bad_record) {
  const StreamColumn good = integer_column("u", {1, 2});
  StreamColumn with_null = integer_column("v", {3, 4});
  with_null.nulls = {0, 1};
  refuses(column_stream({good, with_null}), "g: row 2: column 'v' is null");
  reads(column_stream({good, with_null}), "1>3 ", {{"--max-bad-records", "1"}});
  for (const double id : {0.5, 0x1p53, double{NAN}})
    refuses(column_stream({good, double_column("v", {1, id})}), "g: row 2: ", "is no id");
  const auto large = numbers<std::uint64_t>("v", ColumnType::kUnsigned, {1, UINT64_MAX});
  refuses(column_stream({good, large}), "g: row 2: '18446744073709551615' in column 'v'");
  refuses(column_stream({good, texts("v", {"a", "\xff"})}), "g: row 2: ", "is not UTF-8");
  refuses(column_stream({good, texts("v", {"a", ""})}), "g: row 2: ", "is empty");
  refuses(column_stream({good, numbers<double>("v", ColumnType::kTime, {1, 2})}),
          "g: column 'v' has the type", "ids");
}

BOOST_AUTO_TEST_CASE(a_stream_that_is_cut_anywhere_is_refused) {
  const std::string whole = column_stream({texts("u", {"a", "bc"}), integer_column("v", {1, 2})});
  for (std::size_t size = engine::kColumnsMagic.size(); size < whole.size(); ++size)
    refuses(whole.substr(0, size), "g: these typed columns", "cut off");
}

BOOST_AUTO_TEST_CASE(a_table_has_named_columns_vectors_or_sparse_rows) {
  const StreamColumn labels = texts("kind", {"x", "1.0"});
  const std::string named = column_stream({double_column("a", {0.5, INFINITY}), labels});
  BOOST_TEST(rows_of_stream(named, "kind").starts_with("t: row 2: inf in column 'a' is not"));
  BOOST_TEST(rows_of_stream(named, "kind", {{"--max-bad-records", "1"}}) == "x:0.5 ");
  BOOST_TEST(rows_of_stream(named, "").starts_with("t: column 'kind' has the type string"));
  StreamColumn vectors = numbers<float>("", ColumnType::kFloat, {1, 2, 3, 4, 5, 6});
  vectors.field.width = 3;
  vectors.rows = 2;
  BOOST_TEST(rows_of_stream(column_stream({vectors}), "2") == "2:1,3 5:4,6 ");
  BOOST_TEST(rows_of_stream(column_stream({sparse_rows(3, {{{0, 1}, {2, 2}}, {}}), labels}), "") ==
             "x:1,0,2 1.0:0,0,0 ");
  for (const std::int64_t index : {-1, 1, 3}) {
    const std::string rows = column_stream({sparse_rows(3, {{{1, 1}, {index, 2}}})});
    BOOST_TEST(rows_of_stream(rows, "").starts_with("t: row 1: the indices"));
  }
}

BOOST_AUTO_TEST_CASE(a_result_of_many_blocks_is_read_back) {
  const engine::ResultLayout layout{{"name", "value"}, "ti"};
  std::vector<std::string> names(30'000, std::string(100, 'n'));
  std::vector<std::optional<int>> values(names.size());
  names.back() = "last";
  values.back() = -7;
  std::string bytes = result_header(engine::ResultFormat::kColumns, layout, names.size());
  engine::ResultEncoder encoder(engine::ResultFormat::kColumns, layout,
                                [&](std::string_view block) { bytes += block; });
  encoder.append(std::vector<detail::Column>{{"name", names}, {"value", values}});
  encoder.finish();
  const engine::Content content({"t"}, bytes);
  BOOST_TEST(content.columns()->load({}, 0, names.size()).size() == 2U);
  const SavedTable table = read_saved_table(content);
  BOOST_TEST(table.names == layout.columns);
  BOOST_TEST(
      (table.rows() == names.size() && table.cells[0] == names[0] && table.cells[1].empty()));
  BOOST_TEST((table.cells.end()[-2] == "last" && table.cells.back() == "-7"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
