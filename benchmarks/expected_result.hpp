// Compares a run's result with the file of `bench --expect`, which may come from another program.
#pragma once

#include <string>

#include "formats/bytes/content.hpp"

namespace understudy::harness {

/// Text is compared cell by cell, whatever the separator is, and so are two NumPy arrays. Two whole
/// numbers, such as ids, must be equal. Other numbers may differ by a share of the larger one.
class ExpectedResult {
 public:
  /// Throws InputError.
  ExpectedResult(const std::string& path, double tolerance);

  bool is_array() const;

  /// The first difference from the result in the file `path`, in words; empty if there is none.
  std::string difference_from(const std::string& path) const;

 private:
  engine::Content content_;
  double tolerance_;
};

}  // namespace understudy::harness
