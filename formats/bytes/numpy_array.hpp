// Reads a .npy file as rows and columns. The array may be 1-D, 2-D or structured (records).
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/bytes/content.hpp"

namespace understudy::engine {

class NumpyArray {
 public:
  /// Throws InputError if the header is bad, or does not match the size of the file.
  explicit NumpyArray(const Content& content);

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  /// The field names of a structured array; otherwise empty.
  const std::vector<std::string>& names() const { return names_; }
  /// Such as "a NumPy array of 5 by 2".
  std::string describe() const;

  void transpose();
  /// If only the head of the file was read, drops the rows beyond it. Call before reading any cell.
  void fit_to(const Content& content);

  double number(std::size_t row, std::size_t column) const;
  /// The cell, if it is an integer that fits an int64 and cannot have been rounded.
  std::optional<std::int64_t> whole(std::size_t row, std::size_t column) const;
  /// The cell as it would be written.
  std::string text(std::size_t row, std::size_t column) const;

  struct Type {
    char kind = 'i';  ///< Or 'u' or 'f'.
    std::size_t bytes = 0;
    bool big_endian = false;
    std::size_t offset = 0;  ///< In a record.
  };

 private:
  const Type& type_of(std::size_t column) const { return types_[names_.empty() ? 0 : column]; }
  std::uint64_t bits(std::size_t row, std::size_t column) const;

  std::string_view data_;
  std::vector<Type> types_;
  std::vector<std::string> names_;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t item_bytes_ = 0;
  std::size_t row_stride_ = 0;
  std::size_t column_stride_ = 0;
  std::string shape_;
};

}  // namespace understudy::engine
