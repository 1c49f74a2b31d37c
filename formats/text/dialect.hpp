// Detects the dialect (delimiter, header, number style) of a delimited edge list or table. Only the
// head of the file is used, so that every worker reads its share in the same way.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bytes/content.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/records.hpp"

namespace understudy::engine {

struct Row {
  std::string_view text;
  std::vector<Field> fields;  ///< Without the empty ones at the end.
  bool may_be_comment = false;
  bool is_whole = true;  ///< False if it exceeds the limit on bytes or fields.

  std::size_t width() const { return fields.size(); }
  /// Empty if the row has no such field.
  std::string_view cell(std::size_t field) const {
    return field < width() ? fields[field].bare() : "";
  }
  std::size_t numbers() const;
};

/// The first records of `text`.
std::vector<Row> first_rows(std::string_view text, const Syntax& syntax);

/// The delimiter that the first lines of `text` use. Throws InputError if that is ambiguous.
char find_delimiter(const Content& content, std::string_view text, const Syntax& syntax);

struct Dialect {
  /// Whether the record is the header, at the start of a later file in a folder of parts.
  bool is_header_of_part(std::string_view record) const;
  /// Such as "column 2 ('y')".
  std::string column_words(std::size_t field) const;
  /// The value of a table's cell: a number, or True or False.
  std::optional<double> cell_value(std::string_view cell) const {
    const std::optional<double> number = numbers.read(cell);
    return number ? number : parse_boolean(cell);
  }
  /// Such as "commas, a header".
  std::string describe() const;

  Syntax syntax;
  NumberStyle numbers;
  std::string_view body;            ///< The records from the first row on.
  std::size_t width = 0;            ///< The number of fields in a typical row.
  std::vector<std::string> header;  ///< A name for each field, or empty.
  std::vector<const char*> part_headers;
};

/// The head of a file, from which a reader works out the rest of the dialect.
class Head {
 public:
  /// Finds the delimiter. Throws InputError.
  explicit Head(const Content& content);

  /// Sets the width to the commonest among the rows that are `counted`, or else to the last row's.
  void find_width(const std::function<bool(const Row&)>& counted);

  /// Whether the rows are all that the file has.
  bool is_whole() const {
    return dialect.body.find_first_not_of(
               " \t\r\n", rows.back().text.end() - dialect.body.begin()) == kNowhere;
  }
  /// Whether there is a header, or the user has said that there is none.
  bool header_is_known() const { return !dialect.header.empty() || content.options().header; }
  /// Going by the lower half of the rows, where there are no titles.
  bool holds_numbers(std::size_t field) const;
  std::size_t count(const std::function<bool(const Row&)>& holds) const {
    return std::ranges::count_if(rows, holds);
  }
  bool mostly(const std::function<bool(const Row&)>& holds) const {
    return 2 * count(holds) > rows.size();
  }

  /// Whether an empty line or a comment stands between two rows.
  bool has_gap(std::size_t upper, std::size_t lower) const;
  /// Among the rows above the data that `may_be_header`, the one that names the columns.
  std::optional<std::size_t> find_header(
      std::size_t first_data_row, const std::function<bool(std::size_t)>& may_be_header) const;

  /// Drops the rows above `row`, as titles.
  void start_at(std::size_t row);
  /// Takes the column names from `row`, and drops it and the rows above it.
  void take_header(std::size_t row);

  /// Sets the style of numbers, going by the fields that `hold_numbers`. Throws InputError.
  void find_number_style(const std::function<bool(std::size_t)>& hold_numbers);

  const Content& content;
  Dialect dialect;
  std::vector<Row> rows;

 private:
  bool fits_as_header(std::size_t row, std::size_t first_data_row) const;
  void find_part_headers(const Row& header);
};

/// Throws InputError for the first of `rows`, and shows how their `fields` would have been read.
[[noreturn]] void refuse_ambiguous(const Content& content, std::span<const Row> rows,
                                   std::span<const std::size_t> fields, const std::string& cause);

/// The place of `name` among `names`. An exact match wins over a case-insensitive one.
std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name);

/// The field, from 0, that the user means by a name or a number. Throws InputError.
std::size_t find_column(const Content& content, std::span<const std::string> header,
                        std::size_t width, std::string_view column);

std::vector<std::string> values_of(std::span<const Field> fields);

}  // namespace understudy::engine
