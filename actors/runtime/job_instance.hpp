// One instance of a job, driven hook by hook on the caller's thread.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "actors/runtime/batch_buffers.hpp"
#include "messages/protocol/worker_messages.hpp"
#include "persistence/checkpoint.hpp"

namespace understudy {
class Counter;
class Input;
class Job;
class Output;
namespace detail {
class AggregateBase;
class Collective;
class StateBase;
}  // namespace detail
}  // namespace understudy

namespace understudy::engine {

class Gpu;

struct RoundResult {
  Outbox outbox;
  RoundSummary summary;
};

class JobInstance {
 public:
  /// How a loading job reaches the rest of the run.
  struct LoadCallbacks {
    /// Submits one round's result, and waits for the next one's mailbox.
    std::function<Mailbox(RoundResult)> exchange;
    std::function<void(std::span<const std::byte>)> keep;
  };

  /// `buffers` outlives this object. With a `gpu`, the job is one that was built for devices.
  JobInstance(std::unique_ptr<Job> job, WorkerId worker, std::uint32_t workers,
              BatchBuffers& buffers, std::shared_ptr<Gpu> gpu = nullptr);
  JobInstance(const JobInstance&) = delete;
  JobInstance& operator=(const JobInstance&) = delete;
  ~JobInstance();

  // One of these three comes first. Each ends by preparing the job.

  /// Returns the last round of loading.
  RoundResult load(const LoadCallbacks& hooks);
  /// Returns false if the job cannot reload alone.
  bool reload(const std::function<std::vector<std::byte>(WorkerId)>& kept);
  /// `read` passes every stored state to the sink that it is given. A changing state that it does
  /// not pass starts at its initial value.
  void restore(const std::function<void(const WorkerCheckpoints::StateSink&)>& read);

  RoundResult superstep(const Release& release, Mailbox mailbox, Output& snapshot,
                        bool with_digest);
  /// Whether the last superstep needs a second round, which `relay` runs.
  bool relaying() const { return unfinished_.has_value(); }
  RoundResult relay(Mailbox mailbox, bool with_digest);
  void finish(const RoundHeader& header, Mailbox mailbox, Output& output);

  /// The approximate size in a checkpoint of each state that is not empty.
  std::map<std::string, std::int64_t> state_bytes() const;
  std::map<std::string, std::int64_t> counter_values() const;

  /// Valid until the job next runs.
  std::vector<StateView> states() const;
  /// The same for a checkpoint: what is on a GPU is fetched only when the checkpoint is written.
  std::vector<StateView> states_for_checkpoint();

 private:
  class LoadingPhase;

  template <class Hook>
  void watching_inputs(const Hook& hook);
  void prepare();
  void begin_round(const RoundHeader& header, Mailbox mailbox);
  RoundResult end_round(RoundSummary summary, bool with_digest);

  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<Gpu> copy_stream_;  ///< The stream of the thread that writes checkpoints.
  std::unique_ptr<Job> job_;
  BatchBuffers* buffers_;
  std::vector<detail::StateBase*> states_;
  std::vector<detail::AggregateBase*> aggregates_;
  std::vector<detail::Collective*> collectives_;
  std::vector<Counter*> counters_;
  std::vector<Input*> inputs_;
  std::optional<RoundSummary> unfinished_;
};

}  // namespace understudy::engine
