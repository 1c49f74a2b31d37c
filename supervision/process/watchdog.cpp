#include "supervision/process/watchdog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace understudy::engine {
namespace {

// A process has at least this long for its first beat, which waits for the program to load.
constexpr Seconds kStartUp{5};

}  // namespace

Seconds watchdog_tick(const TreeOptions& options) {
  const Seconds shortest =
      std::min(options.heartbeat_timeout, options.superstep_timeout.value_or(kStartUp));
  return std::max(shortest / 20, Seconds(0.002));
}

// The last beat may have come a tick before the silence was first seen, and timers run late.
bool is_overdue(Seconds silent, const TreeOptions& options) {
  return silent + 2 * watchdog_tick(options) >= options.heartbeat_timeout;
}

Watchdog::Watchdog(const TreeOptions& options, SharedStatus& shared_status)
    : options_(options),
      tick_(watchdog_tick(options)),
      shared_status_(&shared_status),
      processes_(Placement(options).processes()),
      work_(options.workers) {}

void Watchdog::watch(ProcessId process) {
  ProcessState& state = processes_[process.value];
  state = {Placement(options_).workers_of(process), shared_status_->beats(process)};
  for (WorkerId worker : state.workers) shared_status_->leave(worker);
}

std::optional<Failure> Watchdog::tick(ProcessId process, const std::function<bool()>& is_busy) {
  ProcessState& state = processes_[process.value];
  const std::uint64_t beats = shared_status_->beats(process);
  const bool has_beaten = std::exchange(state.beats, beats) != beats;
  state.started = state.started || has_beaten;
  // `is_busy` is called at every tick, so that its answer covers this tick alone.
  if (!is_busy() && !has_beaten) {
    state.silent += tick_;
    const Seconds limit =
        state.started ? options_.heartbeat_timeout : std::max(options_.heartbeat_timeout, kStartUp);
    const Seconds excused = limit - options_.heartbeat_timeout;
    if (!is_overdue(state.silent - excused, options_)) return std::nullopt;
    return Failure{FailureKind::kFrozen,
                   fmt::format("frozen: no heartbeat for {} s", limit.count())};
  }
  state.silent = Seconds(0);
  // Only a process that is alive can be said to hang in its job's code.
  for (WorkerId worker : state.workers) {
    if (std::optional<Failure> failure = check_work(worker)) return failure;
  }
  return std::nullopt;
}

void Watchdog::describe(ProcessId process, node::Health& health) const {
  const ProcessState& state = processes_[process.value];
  if (!state.started) return;
  for (WorkerId worker : state.workers) {
    health.workers.push_back({worker, state.silent.count(), shared_status_->bytes_of(process),
                              shared_status_->position_of(worker).place.superstep});
  }
}

std::optional<Failure> Watchdog::check_work(WorkerId worker) {
  if (!options_.superstep_timeout) return std::nullopt;
  Work& work = work_[worker.value];
  const std::optional<SharedStatus::Call> call = shared_status_->call_of(worker);
  // Waiting in a collective is the fault of another worker, or of none.
  const Seconds worked = shared_status_->is_waiting(worker) ? Seconds(0) : tick_;
  work = {call, call && call == work.call ? work.busy + worked : Seconds(0)};
  if (work.busy < *options_.superstep_timeout) return std::nullopt;
  return Failure{FailureKind::kHung,
                 fmt::format("hung: still running after the --superstep-timeout of {} s",
                             options_.superstep_timeout->count()),
                 call->place, worker};
}

}  // namespace understudy::engine
