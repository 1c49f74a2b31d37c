// Shares the records of other hosts' workers among the workers of this host.
//
// At a barrier of all workers, each must read every record, though most have no batch for it. So
// only one worker on a host, the sender's forwarder, gets such a record over the network, and
// posts it in shared memory. A barrier then takes one message for each worker and other host.
#pragma once

#include <optional>

#include "actors/protocol/incoming.hpp"
#include "actors/protocol/log_memory.hpp"

namespace understudy::engine {

class ForwardedHeads {
 public:
  struct Posted {
    enum class State : std::uint8_t {
      kNotYet,
      kOverwritten,
      kComplete,  ///< `head` is all that this worker gets.
      kComesDirectly,
    };

    State state = State::kNotYet;
    Attempt attempt;
    Payload head;
  };

  /// The host has room for one group of workers. Any other group `shares` nothing.
  ForwardedHeads(LogMemory& memory, WorkerId self, Epoch epoch, WorkerRange local, bool shares);

  WorkerId forwarder_of(WorkerId sender) const {
    return shared_ ? WorkerId(local_.first.value + sender.value % local_.size()) : self_;
  }

  /// Returns whether any other worker may be waiting for it.
  bool post(Address sender, Round round, const ReceivedRecord& record);

  Posted read(WorkerId sender, Round round) const;

 private:
  LogMemory* memory_;
  WorkerId self_;
  Epoch epoch_;
  WorkerRange local_;
  bool shared_;
};

}  // namespace understudy::engine
