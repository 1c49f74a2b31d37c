// The work of an attempt's job thread. It knows nothing of threads or of the protocol: each call
// runs job code and returns the result.
#pragma once

#include <functional>
#include <optional>
#include <variant>

#include "actors/faults/fault_injector.hpp"
#include "actors/runtime/job_instance.hpp"
#include "base/seconds.hpp"

namespace understudy::engine {

class JobRunner {
 public:
  /// The mailbox of the round that was restored, or why this worker cannot get there alone.
  using Restored = std::variant<Mailbox, RollbackNeeded>;

  /// Outputs go to `store`. The references must outlive this object.
  JobRunner(const WorkerContext& context, Address self, Epoch epoch, RunStore store,
            FaultInjector& injector, BatchBuffers& buffers)
      : context_(context),
        self_(self),
        epoch_(epoch),
        store_(std::move(store)),
        injector_(injector),
        buffers_(buffers) {}

  /// `exchange` ends each round of loading but the last, and waits for the next one's mailbox.
  RoundResult load(const std::function<Mailbox(RoundResult)>& exchange);
  Restored restore(Round round, WorkerCheckpoints& checkpoints, const CheckpointFiles& files);
  Restored reload(Round round);

  /// Copies the states, for another thread to write.
  std::shared_ptr<WorkerCheckpoints::CapturedState> capture(WorkerCheckpoints& checkpoints,
                                                            const Release& release,
                                                            const Mailbox& mailbox);
  /// Whether the next round is the second half of a superstep, which has no checkpoint.
  bool relaying() const { return job_->relaying(); }
  RoundResult superstep(const Release& release, Mailbox mailbox, bool replay);
  RoundResult finish(const RoundHeader& header, Mailbox mailbox);

 private:
  class JobCall;

  JobInstance& new_job();
  void keep(std::span<const std::byte> notes);
  RoundResult with_stats(RoundResult result);
  void trace_round(const RoundHeader& header, const RoundSummary& summary, bool relay,
                   bool replay) const;
  WorkerOutput write_parts(const RoundHeader& header, bool repeats,
                           const std::function<void(Output&)>& write);

  const WorkerContext& context_;
  Address self_;
  Epoch epoch_;
  RunStore store_;
  FaultInjector& injector_;
  BatchBuffers& buffers_;
  std::optional<JobInstance> job_;
  AttemptStats stats_;
  std::optional<Stopwatch> memory_read_;  ///< Since the memory in `stats_` was measured.
};

}  // namespace understudy::engine
