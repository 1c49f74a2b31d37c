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
  std::size_t listed = 0;  ///< How many values the rows list.
};

class RowParser {
 public:
  /// With `for_floats`, a number that no float can hold is bad.
  RowParser(const TableDialect& dialect, bool for_floats)
      : dialect_(&dialect), for_floats_(for_floats) {}

  /// Parses the next row, and returns what is wrong with it, or nothing.
  std::optional<std::string> parse(Records& row);

  /// The last row's. A LIBSVM row has only the values that it lists, with their indices.
  const std::vector<double>& values() const { return values_; }
  const std::vector<std::int64_t>& indices() const { return indices_; }
  std::string& label() { return label_; }

 private:
  std::optional<std::string> parse_doubles(Records& row);
  bool parse_plain(std::string_view row, double* values, std::string& label) const;
  std::optional<std::string> parse_delimited(Records& row, double* values,
                                             std::string& label) const;
  std::optional<std::string> parse_libsvm(std::string_view row);
  std::string why_no_number(std::string_view cell, std::size_t field) const;

  const TableDialect* dialect_;
  bool for_floats_;
  std::vector<double> values_;
  std::vector<std::int64_t> indices_;
  std::string label_;
};

}  // namespace understudy::engine
