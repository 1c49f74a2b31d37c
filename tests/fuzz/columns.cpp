#include "tests/fuzz/readers.hpp"

#include <array>

#include "tests/formats/columns/streams.hpp"

void understudy::testing::fuzz(std::string_view input) {
  using engine::ColumnType;
  static const std::array samples{
      column_stream({numbers<std::int32_t>("from", ColumnType::kInt32, {1, 2, 3}),
                     numbers<double>("to", ColumnType::kDouble, {2, 3, 1}),
                     numbers<float>("weight", ColumnType::kFloat, {1, 2, 4})}),
      column_stream({texts("from", {"a", "bb"}), texts("to", {"bb", "c"})}),
      column_stream({sparse_rows(4, {{{0, 1}, {3, 2}}, {}}), texts("", {"x", "y"})})};
  const std::string& sample = samples[take_byte(input) % samples.size()];
  // No --format names typed columns, since their first bytes do.
  const Reading reading(input, engine::Format::kDelimited, sample);
  reading.check_graph();
  reading.check_table();
}
