// Runs a program and measures its wall time, CPU time and peak memory.
#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "base/seconds.hpp"

namespace understudy::benchmarks {

using engine::Stopwatch;

struct Program {
  std::vector<std::string> command;  ///< The first word is a path; $PATH is not searched.
  std::string log;                   ///< The file that gets all that it prints.
  /// Sampling memory takes part of a core, so the times of such a run are not valid.
  bool measure_memory = false;
  std::stop_token stop;  ///< Kills the program and all that it has started.
};

/// Of a program and all the processes that it has started.
struct Cost {
  int exit_status = 0;  ///< As in a shell, a signal gives 128 plus its number.
  double wall_seconds = 0;
  double cpu_seconds = 0;
  std::uint64_t peak_bytes = 0;  ///< As `ProcessTreeMemory` counts them; 0 if not measured.
};

/// Runs a program to its end, with no input, in a process group of its own, of which nothing
/// outlives the call. Throws std::system_error if it cannot be started.
Cost run_program(const Program& program);

}  // namespace understudy::benchmarks
