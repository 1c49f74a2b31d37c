// Runs a job once in a child process, and collects its report and outputs.
#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "benchmarks/results.hpp"

namespace understudy::harness {

/// Thrown when a stop has been requested.
struct Stopped : std::exception {};

/// What all runs of a benchmark have in common.
struct RunTemplate {
  std::vector<std::string> words;            ///< For `run`: the job, its inputs and its options.
  std::string format;                        ///< The outputs' file extension, such as "tsv".
  std::vector<std::string> further_outputs;  ///< By name.
  std::stop_token stop;
};

struct ChildRun {
  struct Failure {
    std::uint32_t worker = 0;
    engine::Place place;
    std::string cause;
    /// The pid, if the failure took the whole process with it; else 0.
    std::int64_t process = 0;
  };

  std::filesystem::path outputs;  ///< A folder with all that it wrote, snapshots too.
  std::filesystem::path result;   ///< In that folder.
  std::string figures;            ///< The job's named results, as JSON.
  Layout layout;
  Work work;
  std::uint64_t supersteps = 0;
  std::array<double, kFigureNames.size()> seconds{};
  std::uint64_t peak_bytes = 0;
  std::vector<Failure> failures;
  std::vector<std::string> warnings;
};

/// All its files go in `folder`, which is emptied first. A run that fails is an InputError, an
/// Unavailable or a FatalError, by its exit status.
ChildRun run_child(const RunTemplate& shared, const Setting& setting,
                   const std::filesystem::path& folder, bool measure_memory);

}  // namespace understudy::harness
