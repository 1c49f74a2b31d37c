// An array in NumPy's .npy format, as rows and columns: one of one or two dimensions, or of
// records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/content.hpp"

namespace understudy::engine {

class NumpyArray {
 public:
  /// Throws InputError if the header is bad, or does not go with the size of the file.
  explicit NumpyArray(const Content& content);

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  /// Of the fields of records; else none.
  const std::vector<std::string>& names() const { return names_; }
  /// Such as "a NumPy array of 5 by 2".
  std::string describe() const;

  void transpose();
  /// If the content is only a head, keeps the rows that belong to it. Call it before any cell is
  /// read.
  void fit_to(const Content& content);

  double number(std::size_t row, std::size_t column) const;
  /// The cell, if it is surely a whole number of 64 bits and either sign.
  std::optional<std::int64_t> whole(std::size_t row, std::size_t column) const;
  /// The cell as it would be written.
  std::string text(std::size_t row, std::size_t column) const;

  /// How a number is stored.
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
