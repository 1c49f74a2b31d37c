// `understudy::run`: runs a job from a program's own code, and returns its result.
#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "understudy/main.hpp"

namespace understudy {

/// How a run ended.
struct RunResult {
  enum class Status : std::uint8_t {
    kSucceeded,
    kPartial,      ///< Under --tolerate-workers, some workers were dropped.
    kFailed,       ///< The job failed.
    kRefused,      ///< Bad usage or bad input.
    kUnavailable,  ///< A device that was asked for is not there.
    kStopped,      ///< By `understudy stop`. The same call resumes.
    kSkipped,      ///< By the job's `before_run`, or by --skip-if-missing.
  };

  /// One restart of workers after a failure.
  struct Recovery {
    std::vector<int> workers;  ///< All that computed again.
    std::string cause;
    bool global = false;                     ///< Whether every worker rolled back.
    std::optional<std::int64_t> checkpoint;  ///< Its superstep; nothing: from the input.
  };

  Status status = Status::kFailed;
  std::string error;                      ///< Why there is no result; empty if `ok()`.
  std::string output;                     ///< What the command would write to standard output.
  std::map<std::string, double> results;  ///< What the job passed to `Output::result`.
  std::map<std::string, std::int64_t> counters;  ///< Each `Counter`'s total.
  std::int64_t supersteps = 0;
  bool cached = false;  ///< Under --cache, the result is that of an earlier run.
  std::vector<Recovery> recoveries;
  std::vector<std::string> warnings;
  std::string report;  ///< The JSON of --report, which has the rest; empty if the words were bad.

  /// Whether there is a result.
  bool ok() const { return status == Status::kSucceeded || status == Status::kPartial; }
};

namespace detail {
RunResult run_job(const JobType& job, const std::vector<std::string>& words,
                  std::ostream* progress);
void serve_jobs(std::span<const JobType> jobs);
}  // namespace detail

/// Runs a job to its end. `words` are those that follow `understudy run JOB` on a command line:
///
///     const auto result = understudy::run<PageRank>({"graph.txt", "--workers", "4"});
///     if (!result.ok()) std::cerr << result.error << '\n';
///
/// Every failure is in the result. It never exits the process, and shows progress only on
/// `progress`. Its only signal handler is for SIGBUS, to detect a mapped input file that shrinks;
/// other faults go to the previous handler. Several threads may call it at once.
///
/// The workers are threads of this process, unless `main` has called `serve` with this job.
template <class Job>
[[nodiscard]] RunResult run(const std::vector<std::string>& words = {},
                            std::ostream* progress = nullptr) {
  return detail::run_job(detail::job_type<Job>(), words, progress);
}

/// Gives these jobs worker processes, so that their runs survive a SIGKILL or a segmentation fault.
/// Call it once, first in `main`: a worker process is this program started again, and there the
/// call never returns.
template <class... Jobs>
void serve() {
  const std::array<detail::JobType, sizeof...(Jobs)> jobs{detail::job_type<Jobs>()...};
  detail::serve_jobs(jobs);
}

}  // namespace understudy
