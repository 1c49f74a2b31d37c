// Repeated measurements of one quantity, with their median and range.
#pragma once

#include <algorithm>
#include <vector>

namespace understudy::benchmarks {

/// `median`, `least` and `most` need at least one value.
class Samples {
 public:
  void add(double value) { sorted_.insert(std::ranges::upper_bound(sorted_, value), value); }
  bool empty() const { return sorted_.empty(); }
  const std::vector<double>& sorted() const { return sorted_; }
  double median() const {
    return (sorted_[sorted_.size() / 2] + sorted_[(sorted_.size() - 1) / 2]) / 2;
  }
  double least() const { return sorted_.front(); }
  double most() const { return sorted_.back(); }

 private:
  std::vector<double> sorted_;
};

}  // namespace understudy::benchmarks
