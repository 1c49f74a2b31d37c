#include <fmt/core.h>

#include <cmath>

#include "formats/bad_records.hpp"
#include "formats/bytes/numpy_array.hpp"
#include "formats/tables/row_store.hpp"
#include "formats/tables/table_dialect.hpp"
#include "formats/tables/table_reader.hpp"

namespace understudy::engine {
namespace {

template <class T>
std::optional<std::string> fault_in(const NumpyArray& array, const TableColumns& columns,
                                    std::size_t row) {
  for (std::size_t column = 0; column < array.columns(); ++column) {
    if (!columns.holds_numbers(column)) continue;
    const double number = array.number(row, column);
    if (std::isfinite(number) && (std::is_same_v<T, double> || fits_a_float(number))) continue;
    if (std::isfinite(number)) return kTooLargeForFloat;
    return fmt::format("{} in column {} is not a finite number", array.text(row, column),
                       column + 1);
  }
  return std::nullopt;
}

}  // namespace

template <class T>
Described<TableRows<T>> read_numpy_table(const Content& content, const RowOptions& options,
                                         std::size_t part, std::size_t parts,
                                         std::vector<std::string>* ids) {
  NumpyArray array(content);
  array.fit_to(content);
  if (array.columns() > kMostFields)
    content.refuse("the array has more columns than the limit of 1,000,000");
  const TableColumns columns(content, array.names(), array.columns(), options);
  if (options.layout != Layout::kSparse) {
    require_memory_for_table(
        content, static_cast<double>(array.rows() * columns.names.size() * sizeof(T)), parts);
  }
  const std::size_t begin = share_start(array.rows(), part, parts);
  const std::size_t end = share_start(array.rows(), part + 1, parts);

  std::vector<std::uint64_t> bad;
  const auto find_bad = [&](std::size_t first, std::size_t last) {
    bad.clear();
    for (std::size_t row = first; row < last; ++row) {
      if (fault_in<T>(array, columns, row)) bad.push_back(row);
    }
  };
  // The other shares matter only if rows are skipped, or so that all workers name one bad row.
  find_bad(begin, end);
  if (!bad.empty() || content.options().bad_records) find_bad(0, array.rows());
  const CauseAt cause_at = [&](std::size_t row) {
    return fault_in<T>(array, columns, row).value_or("");
  };
  if (!bad.empty()) check_bad_records(content, bad.size(), array.rows(), bad.front(), cause_at);
  list_bad_records(content, bad, cause_at);

  const auto good_before = [&](std::size_t row) {
    return row - (std::ranges::lower_bound(bad, row) - bad.begin());
  };
  TableRows<T> table{.shape = {good_before(end) - good_before(begin), good_before(begin),
                               good_before(array.rows()), columns.names.size()},
                     .has_header = !array.names().empty(),
                     .names = columns.names};
  RowStore<T> store(table, options.layout == Layout::kSparse, 1);
  std::vector<double> values;
  for (std::size_t row = begin, stored = 0; row < end; ++row) {
    if (std::ranges::binary_search(bad, row)) continue;
    values.clear();
    for (std::size_t column = 0; column < array.columns(); ++column) {
      if (columns.holds_numbers(column)) values.push_back(array.number(row, column));
    }
    store.put(0, stored++, values, {});
    if (ids != nullptr) ids->push_back(array.text(row, *columns.id));
    if (columns.label) table.labels.push_back(label_text(array.text(row, *columns.label), '.'));
  }
  store.finish();
  return {std::move(table), array.describe()};
}

template Described<TableRows<double>> read_numpy_table(const Content&, const RowOptions&,
                                                       std::size_t, std::size_t,
                                                       std::vector<std::string>*);
template Described<TableRows<float>> read_numpy_table(const Content&, const RowOptions&,
                                                      std::size_t, std::size_t,
                                                      std::vector<std::string>*);

}  // namespace understudy::engine
