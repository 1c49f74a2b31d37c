// Refuses a table whose numbers may not all be data: a numeric header, or a column of row ids.
#include <fmt/core.h>

#include <cmath>
#include <set>

#include "formats/tables/table_dialect.hpp"

namespace understudy::engine {
namespace {

using Numbers = std::vector<double>;

bool is_fraction(double value) { return value != std::trunc(value); }
bool is_year(double value) { return value >= 1800 && value <= 2100 && !is_fraction(value); }
bool has_fraction(const Numbers& column) { return std::ranges::any_of(column, is_fraction); }

// How many values are one more than the one before.
std::size_t steps_of_one(const Numbers& values) {
  std::size_t steps = 0;
  for (std::size_t at = 1; at < values.size(); ++at)
    steps += values[at] == values[at - 1] + 1 ? 1 : 0;
  return steps;
}

bool starts_far_from_rest(const Numbers& column) {
  const auto [least, most] = std::ranges::minmax(std::span(column).subspan(1));
  return column.size() > 5 && (column[0] < 2 * least - most || column[0] > 2 * most - least);
}

bool starts_with_lone_year(const Numbers& column) {
  return is_year(column[0]) && 2 * std::ranges::count_if(column, is_year) <= std::ssize(column);
}

// A numeric header is sorted, and is pandas's 0,1,2, or years, or far from the values below it.
bool may_be_names(const std::vector<Numbers>& columns) {
  Numbers names;
  for (const Numbers& column : columns) names.push_back(column[0]);
  const auto size = static_cast<double>(names.size());
  if (names[0] == 0 && steps_of_one(names) + 1 == names.size()) {
    if (size == 1) return std::all_of(columns[0].begin() + 1, columns[0].end(), is_fraction);
    if (size > 2) return columns[0][1] != size;
    return std::ranges::any_of(columns, has_fraction) ||
           std::ranges::any_of(columns, starts_far_from_rest);
  }
  return (std::ranges::is_sorted(names) || std::ranges::is_sorted(names, std::greater())) &&
         (std::ranges::all_of(columns, starts_far_from_rest) ||
          std::ranges::all_of(columns, starts_with_lone_year));
}

// Such as "id", "user_id" or "CustomerID", but not "paid".
bool names_ids(const std::string& name) {
  const std::string lower = lower_case(name);
  return name.ends_with("Id") || name.ends_with("ID") ||
         is_among(lower.substr(lower.find_last_of(" _.-") + 1), {"id", "index", "idx", "rownames"});
}

}  // namespace

bool may_be_row_ids(const std::string& name, const std::vector<double>& column) {
  if (has_fraction(column)) return false;
  if (names_ids(name)) return std::set(column.begin(), column.end()).size() == column.size();
  // Some rows may have been filtered out.
  return column.size() >= 8 && 4 * steps_of_one(column) >= 3 * column.size() &&
         std::ranges::is_sorted(column);
}

void refuse_ambiguous_table(const Head& head, const TableColumns& chosen) {
  std::vector<std::size_t> fields;
  for (std::size_t field = 0; field < head.dialect.width; ++field) {
    if (chosen.holds_numbers(field)) fields.push_back(field);
  }
  // Bad rows are left to the reader, which names their cause.
  std::vector<Numbers> columns(fields.size());
  const auto is_valid = [&](const Row& row) {
    return std::ranges::all_of(
        fields, [&](auto at) { return head.dialect.cell_value(row.cell(at)).has_value(); });
  };
  for (const Row& row : head.rows) {
    if (!is_valid(row)) continue;
    for (std::size_t at = 0; at < fields.size(); ++at)
      columns[at].push_back(*head.dialect.cell_value(row.cell(fields[at])));
  }
  if (columns[0].size() < 2) return;
  if (!head.header_is_known() && is_valid(head.rows[0]) && may_be_names(columns)) {
    refuse_ambiguous(
        head.content, head.rows, fields,
        "this line is unlike the rest, and may name the columns; give --header if so, or "
        "--no-header if it is a row");
  }
  const ReadOptions& options = head.content.options();
  if (fields.size() == 1 || chosen.are_chosen || options.id) return;
  for (std::size_t at = 0; at < fields.size(); ++at) {
    if (!may_be_row_ids(chosen.names[at], columns[at])) continue;
    refuse_ambiguous(
        head.content, head.rows, fields,
        fmt::format("{} may only number the rows; give --id {} if so, --id none if it is a "
                    "feature, or choose the features with --columns",
                    head.dialect.column_words(fields[at]), fields[at] + 1));
  }
}

}  // namespace understudy::engine
