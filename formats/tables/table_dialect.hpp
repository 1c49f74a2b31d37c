// Detects from the first rows of a table which line is its header and what each column is for.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/dialect.hpp"
#include "understudy/table_rows.hpp"

namespace understudy::engine {

struct TableColumns {
  /// Throws InputError if there is no such column as the label, or none is left for numbers.
  TableColumns(const Content& content, std::span<const std::string> header, std::size_t width,
               const RowOptions& options);
  TableColumns() = default;

  bool holds_numbers(std::size_t field) const { return field < used.size() && used[field] != 0; }

  std::optional<std::size_t> label;
  std::optional<std::size_t> id;   ///< The --id column.
  std::vector<char> used;          ///< For each field: whether it is a column of the table.
  std::vector<std::string> names;  ///< Of the used fields.
  bool are_chosen = false;         ///< By the user or the job, so that none is there by mistake.
};

struct TableDialect : Dialect {
  /// Whether a record of the body is neither a comment nor the header of a part.
  bool is_row(Records& record) const;

  bool libsvm = false;  ///< If so, only the syntax and the body mean anything.
  TableColumns columns;
  const char* totals_row = nullptr;
};

/// Whether a column with these first values may only number the rows.
bool may_be_row_ids(const std::string& name, const std::vector<double>& column);

/// Throws InputError if the first line may be a header, or one of the `chosen` may hold ids.
void refuse_ambiguous_table(const Head& head, const TableColumns& chosen);

/// Throws InputError if the content is not a table in `format`, or lacks the label column.
TableDialect find_table_dialect(const Content& content, Format format, const RowOptions& options);

}  // namespace understudy::engine
