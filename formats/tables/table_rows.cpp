#include "formats/tables/table_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/bytes/encodings.hpp"
#include "formats/tables/row_store.hpp"
#include "formats/text/cells.hpp"

namespace understudy::engine {
namespace {

// Returns the label, and leaves the pairs in `row`.
std::string_view take_libsvm_label(std::string_view& row) {
  row = trim(row.substr(0, row.find('#')));
  const std::string_view label = take_word(row);
  if (trim(row).starts_with("qid:")) take_word(row);
  return label;
}

std::optional<std::int64_t> index_of(std::string_view pair) {
  const std::size_t colon = pair.find(':');
  const auto index = colon == kNowhere ? std::nullopt : parse_id(pair.substr(0, colon));
  return index >= 0 ? index : std::nullopt;
}

}  // namespace

void IndexRange::include(std::string_view row) {
  take_libsvm_label(row);
  listed += std::ranges::count(row, ':');
  last = std::max(last, index_of(row.substr(row.find_last_of(" \t") + 1)).value_or(0));
  if (index_of(take_word(row)) == 0) first = 0;
}

void IndexRange::include(const IndexRange& other) {
  first = std::min(first, other.first);
  last = std::max(last, other.last);
  listed += other.listed;
}

std::optional<std::string> RowParser::parse(Records& row) {
  std::optional<std::string> fault = parse_doubles(row);
  if (!fault && for_floats_ && !std::ranges::all_of(values_, fits_a_float))
    return kTooLargeForFloat;
  return fault;
}

std::optional<std::string> RowParser::parse_doubles(Records& row) {
  if (row.text().size() > kMostLineBytes) return kLineTooLong;
  if (dialect_->libsvm) return parse_libsvm(row.text());
  if (row.text().data() == dialect_->totals_row) {
    return quoted_excerpt(row.text()) + " looks like a line of totals, not data; remove it";
  }
  values_.resize(dialect_->columns.names.size());
  if (parse_plain(row.text(), values_.data(), label_)) return std::nullopt;
  return parse_delimited(row, values_.data(), label_);
}

// The fast path, for rows with no quotes or padding.
bool RowParser::parse_plain(std::string_view row, double* values, std::string& label) const {
  if (dialect_->numbers.decimal_mark != '.' || dialect_->syntax.tuples) return false;
  const char mark = dialect_->syntax.delimiter;
  for (std::size_t field = 0; field < dialect_->width; ++field) {
    if (field > 0) {
      if (!row.starts_with(mark)) return false;
      row.remove_prefix(1);
    }
    if (dialect_->columns.holds_numbers(field)) {
      const char* end = take_number(row, *values++);
      if (end == nullptr) return false;
      row = {end, row.end()};
      continue;
    }
    const std::string_view cell = row.substr(0, row.find(mark));
    if (cell.empty() || cell != trim(cell) || cell.find_first_of("\"\t") != kNowhere) return false;
    const bool is_label = field == dialect_->columns.label;
    if ((is_label || field == dialect_->columns.id) && (!is_utf8(cell) || cell.starts_with('\'')))
      return false;
    if (is_label) label = label_text(std::string(cell), '.');
    row.remove_prefix(cell.size());
  }
  return row.empty();
}

std::optional<std::string> RowParser::parse_delimited(Records& row, double* values,
                                                      std::string& label) const {
  const TableColumns& columns = dialect_->columns;
  std::size_t used = dialect_->width;
  while (!columns.holds_numbers(used - 1) && used - 1 != columns.label && used - 1 != columns.id)
    --used;
  if (auto fault = row.fault(used)) return fault;
  const std::vector<Field>& fields = row.fields();
  const bool ends_in_empty_cells = trim(row.text()).ends_with(dialect_->syntax.delimiter) ||
                                   row.text().ends_with('\t') || row.text().ends_with("\"\"");
  if ((fields.size() < used && !ends_in_empty_cells) ||
      (fields.size() > used && used == dialect_->width)) {
    return fmt::format("the table has {} columns, but {} has {}", dialect_->width,
                       quoted_excerpt(row.text()), fields.size());
  }
  for (std::size_t field = 0; field < used; ++field) {
    const Field cell = field < fields.size() ? fields[field] : Field{};
    if ((field == columns.label || field == columns.id) && !is_utf8(cell.text)) {
      return fmt::format("{} in {} {}", quoted_excerpt(cell.text), dialect_->column_words(field),
                         kNotUtf8);
    }
    if (field == columns.id && cell.bare().empty())
      return dialect_->column_words(field) + " is empty, but must hold an id";
    if (field == columns.label) {
      label = label_text(std::string(trim(cell.value())), dialect_->numbers.decimal_mark);
    } else if (columns.holds_numbers(field)) {
      const std::optional<double> number = dialect_->cell_value(cell.bare());
      if (!number) return why_no_number(cell.bare(), field);
      *values++ = *number;
    }
  }
  return std::nullopt;
}

std::string RowParser::why_no_number(std::string_view cell, std::size_t field) const {
  const std::string column = dialect_->column_words(field);
  if (cell.empty()) return column + " is empty, but must hold a number";
  const char* cause = dialect_->numbers.explain_ambiguity(cell);
  if (stands_for_no_number(cell)) {
    cause = "is not a finite number; fill it in or remove the row";
  } else if (cause == nullptr && !dialect_->columns.label) {
    cause =
        "is not a number; if the column holds labels, use it as the label, or as --id if it names "
        "the rows";
  } else if (cause == nullptr) {
    cause =
        "is not a number; use it as --id if it names the rows, or choose the columns with "
        "--columns";
  }
  return fmt::format("{} in {} {}", quoted_excerpt(cell), column, cause);
}

std::optional<std::string> RowParser::parse_libsvm(std::string_view row) {
  const std::string_view first = take_libsvm_label(row);
  if (index_of(first)) return "the row has no label; start it with any number, such as 0";
  if (!parse_number(first)) {
    return fmt::format("a LIBSVM row starts with a number as its label, not {}",
                       quoted_excerpt(first));
  }
  label_ = label_text(std::string(first), '.');
  values_.clear();
  indices_.clear();
  for (std::int64_t previous = -1; !row.empty();) {
    const std::string_view pair = take_word(row);
    const std::optional<std::int64_t> index = index_of(pair);
    const std::optional<double> value = parse_number(pair.substr(pair.find(':') + 1));
    if (!index || !value) {
      return fmt::format("{} is not an index and a finite number, as in '3:0.5'",
                         quoted_excerpt(pair));
    }
    if (*index <= previous) {
      return fmt::format("index {} follows index {}, but they must ascend", *index, previous);
    }
    values_.push_back(*value);
    indices_.push_back(*index);
    previous = *index;
  }
  return std::nullopt;
}

}  // namespace understudy::engine
