// Timing a job in several settings, with every result checked.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "benchmarks/child_run.hpp"
#include "benchmarks/expected_result.hpp"
#include "benchmarks/results.hpp"
#include "runs/scratch_folder.hpp"

namespace understudy::harness {

struct Plan {
  RunTemplate shared;
  std::vector<Setting> settings;
  std::uint32_t warmup = 1;
  std::uint32_t repeats = 5;
  bool weighs = true;  ///< Whether a last turn, which is not timed, follows the memory.
  const ExpectedResult* expected = nullptr;
  std::function<void(const std::string& turn)> on_turn;
};

/// In each turn every setting runs once, so that all meet the same noise. Returns all but the
/// subject. Throws as `run_child` does, and also for a wrong result or a drill that did not strike:
/// there are either sound times for all settings, or none.
Results run_benchmark(const Plan& plan, const engine::ScratchFolder& scratch);

/// Such as "AMD EPYC 9454, 8 cores".
std::string describe_machine();

}  // namespace understudy::harness
