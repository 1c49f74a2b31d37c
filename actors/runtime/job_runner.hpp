// The work of an attempt's job thread: from loading or restoring, through the supersteps, to the
// output.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "actors/job/job_instance.hpp"
#include "actors/runtime/held_state.hpp"
#include "actors/runtime/live_rounds.hpp"
#include "base/seconds.hpp"
#include "persistence/checkpoint.hpp"

namespace understudy::engine {

class JobRunner {
 public:
  /// Hands the captured states of the checkpoint at a header to another thread. The stopwatch was
  /// started with the capture.
  using WriteCheckpoint = std::function<void(
      const RoundHeader&, std::shared_ptr<WorkerCheckpoints::CapturedState>, Stopwatch)>;

  /// Outputs go to `store`. The references must outlive this object. `held` is
  /// restored in place of the checkpoint if it is set, and is set while the worker is held.
  JobRunner(const WorkerCommand& start, const AttemptParts& parts, RunStore store,
            WorkerCheckpoints& checkpoints, WriteCheckpoint write_checkpoint,
            std::optional<HeldState>& held);

  /// Returns when the output is written, or the run stops. Throws `Cancelled`, or what the job
  /// throws.
  void run();

  DirectConnections& connections() { return rounds_.connections(); }

 private:
  class JobCall;

  JobInstance& new_job();
  void load();
  void keep(std::span<const std::byte> notes);
  std::optional<RollbackNeeded> restore(const CheckpointFiles& files);
  std::optional<RollbackNeeded> reload();
  void checkpoint();
  void checkpoint_and_hold();
  void superstep();
  void finish();
  void trace(const Share& ending, bool replay);
  void show_figures();
  void refresh_figures();
  WorkerOutput write_parts(bool repeats, const std::function<void(Output&)>& write);

  const WorkerContext& context_;
  FaultInjector& injector_;
  ProgressBoard& board_;
  Address self_;
  Start start_;
  RunStore store_;
  WorkerCheckpoints& checkpoints_;
  WriteCheckpoint write_checkpoint_;
  std::optional<HeldState>& held_;
  Stopwatch since_start_;
  LiveRounds rounds_;
  std::optional<JobInstance> job_;
  AttemptStats stats_;  ///< Without the counters and gauges.
  /// While a superstep that is not a replay runs: the busy seconds at its start.
  std::optional<double> computing_since_;
  std::optional<Stopwatch> memory_read_;  ///< Since the memory in `stats_` was measured.
};

}  // namespace understudy::engine
