// The node supervisor: the actor that starts, watches and reaps one host's worker processes.
#pragma once

#include <functional>
#include <memory>

#include "actors/runtime/shared_status.hpp"
#include "messages/transport/actor_system.hpp"
#include "supervision/core/events.hpp"
#include "supervision/process/process_setup.hpp"

namespace understudy::engine {

/// Ends the actor, once no process is left. If `graceful`, they get time to quit by themselves.
struct Shutdown {
  bool graceful = false;
};

/// In envelopes, the actor takes `node::Spawn` and `node::Kill`, and sends its owner
/// `node::Spawned` and `node::Exited`. It adds a process's output to an `AttemptFailed`, and sends
/// that back. It sends a plain `Failed` when it breaks down, or job code hangs in the root's own
/// process.
///
/// `setup` is the template for every process. `on_end` is called when the actor has ended.
caf::actor spawn_node_supervisor(caf::event_based_actor& owner, ProcessSetup setup,
                                 std::shared_ptr<SharedStatus> shared_status,
                                 std::function<void()> on_end);

}  // namespace understudy::engine

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Shutdown)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Failed)
