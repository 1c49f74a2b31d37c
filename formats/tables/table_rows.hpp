// Parses one row of a delimited or LIBSVM table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tables/table_dialect.hpp"

namespace understudy::engine {

/// The indices that LIBSVM rows use. They count from 1, unless 0 is among them.
struct IndexRange {
  /// Looks only at the row's first and last index, since they must ascend.
  void include(std::string_view row);
  void include(const IndexRange& other);

  std::int64_t first = 1;
  std::int64_t last = 0;
};

class RowParser {
 public:
  RowParser(const TableDialect& dialect, IndexRange indices)
      : dialect_(&dialect), indices_(indices) {}

  /// Fills `values`, which start as zero, and `label` if the table has labels. Returns what is
  /// wrong with the row, or nothing.
  std::optional<std::string> parse(Records& row, double* values, std::string& label) const;
  /// Like `parse`, but discards the values. The parser's index range must be empty.
  std::optional<std::string> check(Records& row);

 private:
  bool parse_plain(std::string_view row, double* values, std::string& label) const;
  std::optional<std::string> parse_delimited(Records& row, double* values,
                                             std::string& label) const;
  std::optional<std::string> parse_libsvm(std::string_view row, double* values,
                                          std::string& label) const;
  std::string why_no_number(std::string_view cell, std::size_t field) const;

  const TableDialect* dialect_;
  IndexRange indices_;
  std::vector<double> spare_values_;
};

}  // namespace understudy::engine
