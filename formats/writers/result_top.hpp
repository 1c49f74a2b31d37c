// Selects the rows with the largest values, for --top.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace understudy::engine {

template <class Value>
struct ResultRow {
  std::int64_t id = 0;
  Value value = 0;
};

/// Selects from any number of rows, holding at most twice as many as it is asked for.
template <class Value>
class TopRows {
 public:
  using Row = ResultRow<Value>;

  explicit TopRows(std::uint64_t count) : count_(count) {}

  void add(Row row) {
    rows_.push_back(row);
    if (rows_.size() / 2 > count_) trim();
  }

  /// Largest first, ties by id, and NaN after every number.
  std::vector<Row> take() {
    trim();
    std::sort(rows_.begin(), rows_.end(), precedes);
    return std::exchange(rows_, {});
  }

 private:
  static bool precedes(const Row& a, const Row& b) {
    if constexpr (std::is_floating_point_v<Value>) {
      if (std::isnan(a.value) != std::isnan(b.value)) return std::isnan(b.value);
    }
    return a.value > b.value || (!(a.value < b.value) && a.id < b.id);
  }

  void trim() {
    if (rows_.size() <= count_) return;
    std::nth_element(rows_.begin(), rows_.begin() + count_, rows_.end(), precedes);
    rows_.resize(count_);
  }

  std::uint64_t count_;
  std::vector<Row> rows_;
};

}  // namespace understudy::engine
