// One instance of a job, driven hook by hook on the caller's thread.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "actors/job/batch_buffers.hpp"
#include "actors/job/collectives.hpp"
#include "messages/protocol/worker_messages.hpp"
#include "persistence/checkpoint.hpp"

namespace understudy {
class Counter;
class Gauge;
class Input;
class Job;
class Output;
namespace detail {
class AggregateBase;
class ChannelBase;
class Collective;
class StateBase;
}  // namespace detail
}  // namespace understudy

namespace understudy::engine {

class Gpu;

/// A call that returns a `Share` has run the job up to a boundary. Pass that to `end_round`.
class JobInstance {
 public:
  /// How a loading job reaches the rest of the run.
  struct LoadCallbacks {
    std::function<void(const Share&)> exchange;  ///< It calls `end_round`.
    std::function<void(std::span<const std::byte>)> keep;
  };

  /// What a checkpoint would hold.
  struct Sizes {
    std::uint64_t changing_bytes = 0;
    std::uint64_t constant_bytes = 0;
    std::uint64_t mailbox_bytes = 0;
  };

  /// `rounds` outlives this object. With a `gpu`, the job is one that was built for devices.
  JobInstance(std::unique_ptr<Job> job, WorkerId worker, std::uint32_t workers, Rounds& rounds,
              std::shared_ptr<Gpu> gpu = nullptr);
  JobInstance(const JobInstance&) = delete;
  JobInstance& operator=(const JobInstance&) = delete;
  ~JobInstance();

  // One of these three comes first. Each ends by preparing the job.
  Share load(const LoadCallbacks& hooks);
  /// For a run whose loading took `rounds`. Returns false if the job cannot reload alone.
  bool reload(Round rounds, const std::function<std::vector<std::byte>(WorkerId)>& kept);
  /// `read` passes every stored state to the sink that it is given, and returns the mailbox. A
  /// changing state that it does not pass starts at its initial value.
  void restore(const std::function<Mailbox(const WorkerCheckpoints::StateSink&)>& read);

  Share superstep(const RoundHeader& header, Output& snapshot);
  void end_round(const Share& share);
  void finish(const RoundHeader& header, Output& output);

  /// Of the messages to itself that the last `Share` leaves out.
  std::uint64_t own_messages_digest() const { return buffers_.own_digest(); }
  const Mailbox& mailbox() const { return buffers_.mailbox(); }
  Sizes sizes() const;

  /// The approximate size in a checkpoint of each state that is not empty.
  std::map<std::string, std::int64_t> state_bytes() const;
  void read_counters(std::map<std::string, std::int64_t>& counts) const;
  std::map<std::string, GaugeSeries> gauge_series() const;

  /// Valid until the job next runs.
  std::vector<StateView> states() const;
  /// The same for a checkpoint: what is on a GPU is fetched only when the checkpoint is written.
  std::vector<StateView> states_for_checkpoint();

 private:
  class LoadingPhase;

  template <class Hook>
  void watching_inputs(const Hook& hook);
  void prepare();
  Share load(const LoadCallbacks& hooks, bool shows_notes);
  void begin_round(const RoundHeader& header);
  void send_aggregates();
  Share share_for(Call::Kind kind, RoundFlags flags);
  BatchBuffers::Channels flush_messages();

  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<Gpu> copy_stream_;  ///< The stream of the thread that writes checkpoints.
  std::unique_ptr<Job> job_;
  Rounds* rounds_;
  BatchBuffers buffers_;
  Collectives communicator_;
  std::vector<detail::StateBase*> states_;
  std::vector<detail::AggregateBase*> aggregates_;
  std::vector<detail::Collective*> collectives_;
  std::vector<detail::ChannelBase*> channels_;
  std::vector<Counter*> counters_;
  std::vector<Gauge*> gauges_;
  std::vector<Input*> inputs_;
  std::vector<std::uint32_t> aggregate_channels_;  ///< Those of `collectives_`.
  std::vector<std::uint32_t> chosen_channels_;
  std::string contribution_;
};

}  // namespace understudy::engine
