// Stores parsed rows in either layout, as doubles or floats.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "understudy/table_rows.hpp"

namespace understudy::engine {

inline constexpr const char* kTooLargeForFloat =
    "a number is too large for a float, in which the job reads the table";

inline bool fits_a_float(double value) {
  return std::abs(value) <= std::numeric_limits<float>::max();
}

/// Runs of rows may be stored on several threads at once, and each in its order.
template <class T>
class RowStore {
 public:
  /// `table` has its shape, and its first index if it has one.
  RowStore(TableRows<T>& table, bool sparse, std::size_t runs) : table_(&table), runs_(runs) {
    if (sparse) table.offsets.resize(table.shape.rows + 1);
    if (!sparse) table.values.resize(table.shape.rows * table.shape.columns);
    offsets_ = table.offsets.data();
    dense_ = table.values.data();
  }

  /// `indices` is empty if there is a value for each column.
  void put(std::size_t run, std::size_t row, std::span<const double> values,
           std::span<const std::int64_t> indices) {
    const std::size_t width = table_->shape.columns;
    const std::size_t first = table_->first_index.value_or(0);
    for (std::size_t at = 0; at < values.size(); ++at) {
      const std::size_t column = indices.empty() ? at : indices[at] - first;
      const auto value = static_cast<T>(values[at]);
      if (column >= width) continue;  // The file has changed, which ends the run.
      if (offsets_ == nullptr) {
        dense_[row * width + column] = value;
      } else if (value != 0) {
        runs_[run].values.push_back(value);
        runs_[run].columns.push_back(static_cast<std::uint32_t>(column));
        ++offsets_[row + 1];
      }
    }
  }

  void finish() {
    if (offsets_ == nullptr) return;
    std::partial_sum(offsets_, offsets_ + table_->shape.rows + 1, offsets_);
    table_->values.resize(offsets_[table_->shape.rows]);
    table_->columns.resize(table_->values.size());
    T* values = table_->values.data();
    std::uint32_t* columns = table_->columns.data();
    for (SparseRun& run : runs_) {
      values = std::copy(run.values.begin(), run.values.end(), values);
      columns = std::copy(run.columns.begin(), run.columns.end(), columns);
      run = {};
    }
  }

 private:
  struct alignas(64) SparseRun {
    std::vector<T> values;
    std::vector<std::uint32_t> columns;
  };

  TableRows<T>* table_;
  std::vector<SparseRun> runs_;
  std::uint64_t* offsets_;
  T* dense_;
};

}  // namespace understudy::engine
