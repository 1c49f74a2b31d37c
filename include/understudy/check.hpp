// `understudy::check`: the test kit, which shows that a job's result survives crashes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "understudy/run.hpp"

namespace understudy {

/// What `check` found.
struct CheckResult {
  enum class Verdict : std::uint8_t {
    kSound,              ///< No crash changed anything.
    kNotDeterministic,   ///< Two runs differ even without a fault.
    kDiffersAfterCrash,  ///< A restarted worker does not do what the first one did.
    kCannotRun,          ///< The words are wrong, or the job fails without any fault.
  };

  Verdict verdict = Verdict::kCannotRun;
  /// Where a difference first shows. The job's `finish` counts as one more superstep.
  std::optional<std::int64_t> superstep;
  std::optional<int> worker;  ///< Nothing if only the output differs and no worker crashed.
  int crashes = 0;            ///< How many were tried.
  std::string message;        ///< The verdict in plain words, with a hint at the cause.

  /// Whether the job is sound.
  bool ok() const { return verdict == Verdict::kSound; }
};

namespace detail {
CheckResult check_job(const JobType& job, const std::vector<std::string>& words);
}

/// Runs a job without faults, and then once for each crash: of each worker, at each superstep, so
/// that it restores a checkpoint and so that it starts from the input. It stops at the first
/// difference. `words` are those that follow `understudy check JOB` on a command line:
///
///     const auto checked = understudy::check<PageRank>({"small.txt", "--workers", "2"});
///     EXPECT_TRUE(checked.ok()) << checked.message;
///
/// Of more than 200 crashes (`--max-crashes N`), an even sample is tried.
///
/// A crash destroys the job's instance, which shows every member that should have been declared.
/// If `main` has called `serve` with this job, it is a SIGKILL, which shows statics too.
template <class Job>
[[nodiscard]] CheckResult check(const std::vector<std::string>& words = {}) {
  return detail::check_job(detail::job_type<Job>(), words);
}

}  // namespace understudy
