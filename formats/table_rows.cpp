#include "formats/table_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/cells.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::string_view take_word(std::string_view& text) {
  const auto is_padding = [](char letter) { return letter == ' ' || letter == '\t'; };
  const char* begin = std::ranges::find_if_not(text, is_padding);
  const char* end = std::find_if(begin, text.end(), is_padding);
  text = {end, text.end()};
  return {begin, end};
}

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
  last = std::max(last, index_of(row.substr(row.find_last_of(" \t") + 1)).value_or(0));
  if (index_of(take_word(row)) == 0) first = 0;
}

void IndexRange::include(const IndexRange& other) {
  first = std::min(first, other.first);
  last = std::max(last, other.last);
}

std::optional<std::string> RowParser::parse(std::string_view row, std::span<double> values,
                                            std::string& label) {
  if (dialect_->libsvm) return parse_libsvm(row, values.data(), label);
  if (parse_plain(row, values.data(), label)) return std::nullopt;
  return parse_delimited(row, values.data(), label);
}

// The quick way, for rows with no quotes or padding.
bool RowParser::parse_plain(std::string_view row, double* values, std::string& label) const {
  if (dialect_->decimal_mark != '.') return false;
  const char mark = static_cast<char>(dialect_->delimiter);
  for (std::size_t field = 0; field < dialect_->fields; ++field) {
    if (field > 0) {
      if (!row.starts_with(mark)) return false;
      row.remove_prefix(1);
    }
    if (dialect_->holds_numbers(field)) {
      const char* end = take_number(row, *values++);
      if (end == nullptr) return false;
      row = {end, row.end()};
      continue;
    }
    const std::string_view cell = row.substr(0, row.find(mark));
    if (cell.empty() || cell != trim(cell) || cell.find_first_of("\"\t\r") != kNowhere)
      return false;
    if (field == dialect_->label) label = label_text(std::string(cell), '.');
    row.remove_prefix(cell.size());
  }
  return row.empty();
}

std::optional<std::string> RowParser::parse_delimited(std::string_view row, double* values,
                                                      std::string& label) {
  if (row.find('\r') != kNowhere)
    return "a carriage return stands alone; end the lines with LF or CRLF";
  if (!split_fields(row, dialect_->delimiter, fields_))
    return "a quoted field is not closed on this line";
  while (fields_.size() > dialect_->fields && fields_.back().empty()) fields_.pop_back();
  if (fields_.size() != dialect_->fields) {
    return fmt::format("the table has {} columns, but {} has {}", dialect_->fields,
                       quoted_excerpt(row), fields_.size());
  }
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    if (field == dialect_->label) {
      label = label_text(cell_text(fields_[field], row), dialect_->decimal_mark);
    } else if (dialect_->holds_numbers(field)) {
      const std::optional<double> number = parse_number(fields_[field], dialect_->decimal_mark);
      if (!number) return why_no_number(field);
      *values++ = *number;
    }
  }
  return std::nullopt;
}

std::string RowParser::why_no_number(std::size_t field) const {
  const std::string_view cell = fields_[field];
  std::string column = fmt::format("column {}", field + 1);
  if (!dialect_->header.empty()) column += " (" + quoted_excerpt(dialect_->header[field]) + ")";
  if (cell.empty()) return column + " is empty, but must hold a number";
  const char* cause = "is not a number";
  if (stands_for_no_number(cell)) {
    cause = "is not a finite number; fill it in or remove the row";
  } else if (dialect_->decimal_mark == ',' && parse_number(cell)) {
    cause = "has a point, in a table with decimal commas; write numbers with no thousands mark";
  } else if (parse_number(cell, ',')) {
    cause =
        "has a comma that may mark decimals or thousands; write numbers with a decimal point alone";
  } else if (!dialect_->label) {
    cause = "is not a number; if the column holds labels, give it as the label";
  }
  return fmt::format("{} in {} {}", quoted_excerpt(cell), column, cause);
}

std::optional<std::string> RowParser::parse_libsvm(std::string_view row, double* values,
                                                   std::string& label) const {
  const std::string_view first = take_libsvm_label(row);
  if (!parse_number(first)) {
    return fmt::format("a LIBSVM row starts with a number as its label, and not {}",
                       quoted_excerpt(first));
  }
  label = label_text(std::string(first), '.');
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
    // Only a row that is about to be refused has an index outside the range.
    if (*index >= indices_.first && *index <= indices_.last)
      values[*index - indices_.first] = *value;
    previous = *index;
  }
  return std::nullopt;
}

}  // namespace understudy::engine
