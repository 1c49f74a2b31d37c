// How the root ends once the outcome of its run is decided, as a state machine with no I/O.
#pragma once

#include <utility>
#include <variant>
#include <vector>

#include "base/seconds.hpp"
#include "messages/protocol/node_messages.hpp"
#include "supervision/core/events.hpp"

namespace understudy::engine {

/// After a success the nodes stay until the output is published, so that a launcher does not count
/// them as done too early. Then the root dismisses them, and waits a short time for them to end
/// their processes, which could otherwise still write while the run directory is cleaned up.
class RootShutdown {
 public:
  /// Hand the outcome to the caller of the tree, and answer with `on_output_settled`.
  struct ReportOutcome {};
  /// Answer with `on_timeout` after this long.
  struct StartTimer {
    Seconds delay;
  };
  /// End the root's actor, and report the outcome if that has not been done. It is the last action.
  struct Exit {};
  /// A dismissal goes to every node.
  using Action = std::variant<ReportOutcome, node::Dismissal, StartTimer, Exit>;

  void on_outcome(const Outcome& outcome, bool has_nodes);
  /// `end` is how the run has really ended, now that its output is published or has failed to be.
  void on_output_settled(const Outcome& end);
  /// The link to the last node has closed.
  void on_nodes_gone();
  void on_timeout() { exit(); }

  std::vector<Action> take_actions() { return std::exchange(actions_, {}); }

 private:
  enum class State { kRunning, kAwaitingOutput, kAwaitingNodes, kExited };

  void dismiss_nodes(const Outcome& end);
  void exit();

  State state_ = State::kRunning;
  std::vector<Action> actions_;
};

}  // namespace understudy::engine
