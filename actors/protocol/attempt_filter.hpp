// Filters a worker's messages, so that it gets only those for its current attempt.
#pragma once

#include <variant>
#include <vector>

#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine {

/// A state machine in front of one worker, which lasts as long as the worker's process.
class AttemptFilter {
 public:
  using Item = std::variant<WorkerCommand, PeerMessage>;

  /// Returns the messages to deliver, in order. A `Start` passes once for each attempt, and
  /// replaces the earlier attempt. Messages for an attempt that has not started yet are held until
  /// it starts, since peers may learn of it first.
  std::vector<Item> admit(Item item);

  /// The newest attempt that was started; 0 before the first.
  Attempt attempt() const { return attempt_; }

  std::size_t held() const { return held_.size(); }

 private:
  Attempt attempt_;
  std::vector<Item> held_;
};

}  // namespace understudy::engine
