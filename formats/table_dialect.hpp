// How a table is written. All that is inferred about a file is inferred here, from its head alone,
// so that every worker reads its share in the same way.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/mapped_file.hpp"
#include "formats/text_lines.hpp"

namespace understudy::engine {

struct TableDialect {
  /// Whether a line of the body is neither blank nor a comment.
  bool is_row(std::string_view line) const;
  /// Whether the field, from 0, is one of the table's columns of numbers.
  bool holds_numbers(std::size_t field) const {
    return field != label && !(row_names && field == 0);
  }

  std::string_view body;  ///< The lines from the first row on.
  bool libsvm = false;    ///< If so, the members below mean nothing.

  Delimiter delimiter = Delimiter::kComma;
  char decimal_mark = '.';
  std::size_t fields = 0;            ///< In each row, without trailing empty ones.
  std::optional<std::size_t> label;  ///< Its field, from 0.
  bool row_names = false;           ///< The first field numbers the rows, as pandas and R write it.
  std::vector<std::string> header;  ///< A name for each field, or none.
};

/// `label` is a column's name, its number from 1, or empty. Throws InputError if the file is no
/// table or has no such column.
TableDialect find_dialect(const MappedFile& file, std::string_view label);

}  // namespace understudy::engine
