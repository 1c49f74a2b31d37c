// Lets through to a worker only what is meant for its current attempt.
#pragma once

#include <variant>
#include <vector>

#include "messages/protocol.hpp"

namespace understudy::engine {

/// A state machine in front of one worker, which lasts as long as the worker's process.
class Gate {
 public:
  using Item = std::variant<Order, Letter>;

  /// Returns what is to be handed on, in order. An order that holds a `Start` comes through once
  /// for each attempt, and means that the earlier attempt is to be replaced. What is meant for an
  /// attempt that has not started yet is held until it has: peers may hear of it first.
  std::vector<Item> admit(Item item);

  /// The newest attempt that was started; 0 before the first.
  Attempt attempt() const { return attempt_; }

  std::size_t held() const { return held_.size(); }

 private:
  Attempt attempt_;
  std::vector<Item> held_;
};

}  // namespace understudy::engine
