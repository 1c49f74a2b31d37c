// Runs a program, and finds what it costs.
#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "actors/stopwatch.hpp"

namespace understudy::benchmarks {

using engine::Stopwatch;

struct Program {
  std::vector<std::string> command;  ///< The first word is a path; $PATH is not searched.
  std::string log;                   ///< The file that gets all that it prints.
  /// Whether to follow its memory. That takes some of a core, so the times of such a run are void.
  bool weighed = false;
  std::stop_token stop;  ///< Kills the program and all that it has started.
};

/// Of a program and all the processes that it has started.
struct Cost {
  int exit_status = 0;  ///< As a shell gives it: 128 and the number of a signal.
  double wall_seconds = 0;
  double cpu_seconds = 0;
  std::uint64_t peak_bytes = 0;  ///< As `TreeScale` counts them; 0 unless it was weighed.
};

/// Runs a program to its end, with no input, in a process group of its own, of which nothing
/// outlives the call. Throws std::system_error if it cannot be started.
Cost run_program(const Program& program);

}  // namespace understudy::benchmarks
