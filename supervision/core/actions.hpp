// The actions that the root's state machines ask the root actor to carry out.
#pragma once

#include <variant>
#include <vector>

#include "messages/protocol/node_messages.hpp"
#include "supervision/core/events.hpp"
#include "supervision/core/options.hpp"

namespace understudy::engine {
namespace action {

/// Publish a manifest with these checkpoints, and answer with `on_committed`.
struct Commit {
  std::vector<Checkpoint> checkpoints;
};

/// Make the snapshot durable beside the outputs, and answer with `on_published`, in order.
struct Publish {
  Snapshot snapshot;
};

/// Remove the checkpoint files from before `round` of `epoch` that none of `kept` names.
struct Prune {
  std::vector<Checkpoint> kept;
  Epoch epoch;
  Round round;
};

/// Start the process, and answer with `on_spawned` and, once it has dialled in, `on_connected`.
struct Spawn {
  NodeId node;
  node::Spawn what;  ///< The root actor fills in the incarnation.
};

/// Kill the process. Its end is answered with `on_exited`, like any other.
struct Kill {
  NodeId node;
  node::Kill what;
};

/// Remove the node from the run. It already counts as lost.
struct Dismiss {
  NodeId node;
  node::Dismissal why;
};

/// Call `on_tick` at this time, besides the regular ticks.
struct Wake {
  Seconds at;
};

}  // namespace action

/// A `WorkerCommand` is to be sent, an `Event` reported. An `Outcome` is the last action of a run.
using RootAction =
    std::variant<WorkerCommand, action::Commit, action::Publish, action::Prune, action::Spawn,
                 action::Kill, action::Dismiss, action::Wake, Event, Outcome>;
using RootActions = std::vector<RootAction>;

}  // namespace understudy::engine
