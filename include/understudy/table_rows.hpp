// The rows of a table, with or without their zeros.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "understudy/input_data.hpp"

namespace understudy {

enum class Layout : std::uint8_t {
  kAuto,    ///< Sparse for a LIBSVM file that lists at most a third of its cells, and else dense.
  kDense,   ///< Every cell is stored.
  kSparse,  ///< Only the cells that are not zero.
};

/// How `Input::rows` is to read a table.
struct RowOptions {
  std::string label;  ///< The column of labels, if there is one: its name, or its number from 1.
  Layout layout = Layout::kAuto;
  /// If the header has all of these names, other columns are left out and may hold anything.
  std::vector<std::string> features;
};

/// Rows of either layout, as a kernel sees them.
template <class T>
struct RowsView {
  /// The stored cells of one row, by ascending column.
  class Row {
   public:
    UNDERSTUDY_HOST_DEVICE Row(const T* values, const std::uint32_t* columns, std::size_t size)
        : values_(values), columns_(columns), size_(size) {}

    UNDERSTUDY_HOST_DEVICE std::size_t size() const { return size_; }
    UNDERSTUDY_HOST_DEVICE T value(std::size_t cell) const { return values_[cell]; }
    UNDERSTUDY_HOST_DEVICE std::size_t column(std::size_t cell) const {
      return columns_ != nullptr ? columns_[cell] : cell;
    }

   private:
    const T* values_;
    const std::uint32_t* columns_;
    std::size_t size_;
  };

  UNDERSTUDY_HOST_DEVICE bool is_sparse() const { return offsets.size() != 0; }

  UNDERSTUDY_HOST_DEVICE Row operator[](std::size_t row) const {
    if (!is_sparse()) return {values.data() + row * width, nullptr, width};
    return {values.data() + offsets[row], columns.data() + offsets[row],
            offsets[row + 1] - offsets[row]};
  }

  View<const T> values;
  View<const std::uint64_t> offsets;
  View<const std::uint32_t> columns;
  std::size_t width;
};

/// A worker's rows of a table. Dense rows lie one after another in `values`. Sparse rows are in the
/// compressed sparse row format.
template <class T>
struct TableRows {
  bool is_sparse() const { return offsets.size() != 0; }
  RowsView<T> read() const {
    return {values.read(), offsets.read(), columns.read(), shape.columns};
  }

  /// A column's name in the header, its index in a LIBSVM file, or else its number in the file.
  std::string name(std::size_t column) const {
    return first_index ? std::to_string(*first_index + column) : names[column];
  }

  Shape shape;
  Array<T> values;
  Array<std::uint64_t> offsets;     ///< Where each sparse row starts, and then the end of the last.
  Array<std::uint32_t> columns;     ///< Of each value of the sparse rows, from 0.
  std::vector<std::string> labels;  ///< As in `Table`.
  bool has_header = false;
  std::optional<std::size_t> first_index;  ///< In a LIBSVM file: that of column 0, which is 0 or 1.
  std::vector<std::string> names;          ///< In any other file.
};

}  // namespace understudy
