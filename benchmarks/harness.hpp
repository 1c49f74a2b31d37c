// Times a job in several settings and checks every result, for `bench`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/files/scratch_folder.hpp"
#include "benchmarks/child_run.hpp"
#include "benchmarks/expected_result.hpp"
#include "benchmarks/results.hpp"

namespace understudy::harness {

struct Plan {
  RunTemplate shared;
  std::vector<Setting> settings;
  std::uint32_t warmup = 1;
  std::uint32_t repeats = 5;
  bool measures_memory = true;  ///< In an extra, untimed turn.
  const ExpectedResult* expected = nullptr;
  std::function<void(const std::string& turn)> on_turn;
};

/// In each turn every setting runs once, so that all see the same noise. `subject` is left empty.
/// Throws as `run_child` does, and also for a wrong result or an injected fault that never fired:
/// there are either valid times for all settings, or none.
Results run_benchmark(const Plan& plan, const engine::ScratchFolder& scratch);

/// Such as "AMD EPYC 9454, 8 cores".
std::string describe_machine();

}  // namespace understudy::harness
