// The node supervisor: the actor that starts, watches and reaps one host's worker processes.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "actors/board.hpp"
#include "messages/actor_system.hpp"
#include "supervision/actions.hpp"
#include "supervision/process_setup.hpp"

namespace understudy::engine {
namespace node {

// To the node supervisor, beside `action::Kill`.

struct Spawn {
  ProcessId process;
  Incarnation incarnation;
  std::vector<int> devices;
};

/// Ends the actor, once no process is left. Those that have been told to quit get time to.
struct Shutdown {
  bool graceful = false;
};

// To the root, beside `Failed` for job code that hangs in the root's own process.

struct Spawned {
  ProcessId process;
  int pid = 0;
};

struct Exited {
  ProcessId process;
  Failure failure;
  std::string output;
};

/// Both ways: the node supervisor adds the output of the worker's process, and sends it back.
struct Inquest {
  AttemptFailed failed;
  std::string output;
};

}  // namespace node

/// `setup` is the pattern for every process. `on_end` is called when the actor has ended.
caf::actor spawn_node_supervisor(caf::event_based_actor& root, ProcessSetup setup,
                                 std::shared_ptr<Board> board, std::function<void()> on_end);

}  // namespace understudy::engine

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::node::Spawn)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::node::Shutdown)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::node::Spawned)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::node::Exited)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::node::Inquest)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::action::Kill)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Failed)
