#include <fmt/core.h>

#include <cmath>

#include "formats/bad_records.hpp"
#include "formats/bytes/numpy_array.hpp"
#include "formats/tables/table_dialect.hpp"
#include "formats/tables/table_reader.hpp"

namespace understudy::engine {
namespace {

std::optional<std::string> fault_in(const NumpyArray& array, const TableColumns& columns,
                                    std::size_t row) {
  for (std::size_t column = 0; column < array.columns(); ++column) {
    if (!columns.holds_numbers(column) || std::isfinite(array.number(row, column))) continue;
    return fmt::format("{} in column {} is not a finite number", array.text(row, column),
                       column + 1);
  }
  return std::nullopt;
}

}  // namespace

Described<Table> read_numpy_table(const Content& content, std::string_view label, std::size_t part,
                                  std::size_t parts, std::vector<std::string>* ids) {
  NumpyArray array(content);
  array.fit_to(content);
  if (array.columns() > kMostFields)
    content.refuse("the array has more columns than the limit of 1,000,000");
  const TableColumns columns(content, array.names(), array.columns(), label);
  const std::size_t begin = share_start(array.rows(), part, parts);
  const std::size_t end = share_start(array.rows(), part + 1, parts);

  std::vector<std::uint64_t> bad;
  const auto find_bad = [&](std::size_t first, std::size_t last) {
    bad.clear();
    for (std::size_t row = first; row < last; ++row) {
      if (fault_in(array, columns, row)) bad.push_back(row);
    }
  };
  // The other shares matter only if rows are skipped, or so that all workers name one bad row.
  find_bad(begin, end);
  if (!bad.empty() || content.options().bad_records) find_bad(0, array.rows());
  const CauseAt cause_at = [&](std::size_t row) {
    return fault_in(array, columns, row).value_or("");
  };
  if (!bad.empty()) check_bad_records(content, bad.size(), array.rows(), bad.front(), cause_at);
  list_bad_records(content, bad, cause_at);

  const auto good_before = [&](std::size_t row) {
    return row - (std::ranges::lower_bound(bad, row) - bad.begin());
  };
  Table table{.shape = {good_before(end) - good_before(begin), good_before(begin),
                        good_before(array.rows()), columns.names.size()},
              .names = columns.names};
  table.values.resize(table.shape.rows * table.shape.columns);
  double* value = table.values.data();
  for (std::size_t row = begin; row < end; ++row) {
    if (std::ranges::binary_search(bad, row)) continue;
    for (std::size_t column = 0; column < array.columns(); ++column) {
      if (columns.holds_numbers(column)) *value++ = array.number(row, column);
    }
    if (ids != nullptr) ids->push_back(array.text(row, *columns.id));
    if (columns.label) table.labels.push_back(label_text(array.text(row, *columns.label), '.'));
  }
  return {std::move(table), array.describe()};
}

}  // namespace understudy::engine
