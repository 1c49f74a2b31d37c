// Compares a benchmark's results with those of an earlier one, for `bench --baseline`.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/results.hpp"

namespace understudy::harness {

/// With fewer on either side, no difference can be told from noise.
inline constexpr std::size_t kLeastSamples = 3;

class Baseline {
 public:
  /// Throws InputError unless the file is valid, is for this job, and has one of the settings. With
  /// `for_verdicts` it needs them all, each with enough samples.
  Baseline(std::string path, const std::string& job, const std::vector<Setting>& settings,
           bool for_verdicts);

  /// Adds the comparisons, and a note on each difference that may distort them.
  void compare(Results& results) const;

 private:
  const Measurement* find(const Setting& setting) const;

  std::string path_;
  Results earlier_;
};

/// Describes each compute or whole time that is significantly slower, and by more than `share`.
std::vector<std::string> regressions(const Results& results, double share);

}  // namespace understudy::harness
