#include "runs/check/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runs/check/finding.hpp"
#include "runs/check/trial.hpp"
#include "runs/launch/job_description.hpp"
#include "runs/launch/resolve.hpp"
#include "runs/launch/worker_layout.hpp"

namespace understudy::engine {
namespace {

// With fewer, a worker's two neighbours would be one and the same.
constexpr std::uint32_t kDefaultWorkers = 3;
constexpr std::uint32_t kOtherThreads = 3;

struct Stopping : std::exception {};

class Checker {
 public:
  Checker(CheckRequest request, StopSwitch& stop) : request_(std::move(request)), stop_(stop) {
    RunRequest& run = request_.run;
    run.workers = run.workers.value_or(std::max(kDefaultWorkers, run.processes.value_or(0)));
    run.processes = run.processes.value_or(std::min(*run.workers, kMaxProcesses));
    run.threads = run.threads.value_or(1);
  }

  CheckEnd check() {
    if (!describe_job(request_.run).piped.empty()) {
      throw InputError(
          "a check reads its input many times, so it cannot use a pipe; save it to a file first");
    }
    reference_ = trial(std::nullopt, *request_.run.threads);
    if (reference_.end.status != RunStatus::kSucceeded) return cannot_check(reference_.end);
    supersteps_ = reference_.trace.back().superstep + 1;
    // A job that loses its counter might never end. One with recorded calls may rightly run longer.
    if (std::ranges::all_of(reference_.trace, std::logical_not(), &RoundTrace::recorded)) {
      request_.run.tracing.supersteps = supersteps_;
    }
    std::optional<CheckResult> found = without_faults();
    if (!found) found = with_crashes();
    found->crashes = crashes_;
    return {*found, found->ok() ? RunStatus::kSucceeded : RunStatus::kFailed};
  }

 private:
  Trial trial(const std::optional<Crash>& crash, std::uint32_t threads) {
    RunRequest run = request_.run;
    run.threads = threads;
    Trial made = run_trial(std::move(run), crash, stop_);
    if (stop_.requested()) throw Stopping();
    return made;
  }

  std::optional<Difference> difference_in(const std::optional<Crash>& crash,
                                          std::uint32_t threads) {
    const Trial other = trial(crash, threads);
    const Comparison comparison = compare(reference_.trace, other.trace, unsteady_states_);
    recorded_calls_differ_ |= comparison.recorded_calls_differ;
    std::optional<Difference> found = find_difference(reference_, other, comparison);
    if (!found && !crash) {
      unsteady_states_.insert(comparison.states.begin(), comparison.states.end());
    }
    return found;
  }

  std::optional<CheckResult> without_faults() {
    const std::uint32_t threads = *request_.run.threads;
    if (const auto found = difference_in(std::nullopt, threads)) return not_repeatable(*found);
    const std::uint32_t others = threads == 1 ? kOtherThreads : 1;
    const auto found = difference_in(std::nullopt, others);
    if (!found) return std::nullopt;
    if (const auto again = difference_in(std::nullopt, threads)) return not_repeatable(*again);
    return depends_on_threads(*found, threads, others);
  }

  CheckResult with_crashes() {
    CrashPlan plan = plan_crashes(*request_.run.workers, supersteps_, request_.max_crashes);
    std::vector<std::uint64_t> collectives(supersteps_);
    for (const RoundTrace& round : reference_.trace)
      collectives[round.superstep] = round.collectives;
    aim_at_collectives(plan, collectives);
    if (request_.on_start) request_.on_start(plan.crashes.size());
    for (const Crash& crash : plan.crashes) {
      ++crashes_;
      const auto found = difference_in(crash, *request_.run.threads);
      if (!found) continue;
      // The crash is not to blame for a job that differs now and then by itself.
      return without_faults().value_or(changed_by(crash, *found, kills()));
    }
    return {.verdict = CheckResult::Verdict::kSound, .message = summary(plan)};
  }

  bool kills() const { return request_.run.processes != 0; }

  std::string summary(const CrashPlan& plan) const {
    std::string text =
        fmt::format("No difference after {} {} (workers: {}, supersteps: {}).", crashes_,
                    kills() ? "kills" : "crashes", *request_.run.workers, supersteps_);
    if (plan.crashes.size() < plan.possible) {
      text += fmt::format(" They are an even sample of {}; raise --max-crashes to try more.",
                          plan.possible);
    }
    if (recorded_calls_differ_) {
      text +=
          " Recorded calls returned different results in different runs. After that point, only"
          " replays were compared with their originals; the outputs were not compared.";
    }
    return text;
  }

  CheckRequest request_;
  StopSwitch& stop_;
  Trial reference_;
  std::uint64_t supersteps_ = 0;
  std::set<std::string> unsteady_states_;  ///< They differ harmlessly even without a fault.
  bool recorded_calls_differ_ = false;
  int crashes_ = 0;
};

}  // namespace

CheckEnd check_crashes(CheckRequest request, StopSwitch& stop) {
  try {
    return Checker(std::move(request), stop).check();
  } catch (const Stopping&) {
    return cannot_check({.status = RunStatus::kStopped, .error = "the check was stopped"});
  } catch (...) {
    return cannot_check(end_by_current_exception());
  }
}

CheckEnd cannot_check(const RunEnd& end) { return {{.message = end.error}, end.status}; }

}  // namespace understudy::engine
