// The messages between the root and a node, apart from relayed commands and statuses. None is ever
// sent twice: a node whose link to the root breaks is lost, and can only join as a new node.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "messages/protocol/endpoint.hpp"
#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine {

/// An attempt has ended, in a process that lives on.
struct AttemptFailed {
  Address address;
  Failure failure;
  std::string output;  ///< The end of what its process has printed, which its node adds.
};

namespace node {

// To the root.

/// Every build must be able to read this and `Dismissal`.
struct Join {
  std::string build;
  std::string name;
  int pid = 0;
  bool launched = false;  ///< Started by ssh or a launcher, which will not start a replacement.
};

struct Ready {
  std::optional<Error> error;  ///< Why it cannot take part.
  std::vector<int> devices;
  std::uint32_t cores = 1;  ///< Those that it may use.
};

struct Spawned {
  ProcessId process;
  int pid = 0;
};

/// The link between the node and one of its processes is new or back.
struct Linked {
  Endpoint endpoint;
};

struct Exited {
  ProcessId process;
  Failure failure;
  std::string output;
};

/// A process repeatedly fails to connect to one on another node.
struct Unreachable {
  Endpoint from;
  Endpoint to;
};

struct WorkerHealth {
  WorkerId worker;
  double silent_seconds = 0;  ///< Since its process's last heartbeat.
  std::uint64_t process_bytes = 0;
  std::uint64_t superstep = 0;  ///< The last that it has begun.
};

/// Sent a few times a second, only to be shown to the user.
struct Health {
  std::vector<WorkerHealth> workers;
};

/// The node has received SIGTERM, and will soon be gone.
struct Leaving {};

// To a node.

struct Welcome {
  std::string setup;  ///< The encoded `ProcessSetup` that its processes start from.
  std::string key;    ///< The TLS key of its processes.
};

struct Spawn {
  ProcessId process;
  Incarnation incarnation;
  std::vector<int> devices;
  /// Where the run was when the process last moved. Injected faults up to there count as fired.
  std::optional<Place> moved_at;
};

struct Kill {
  ProcessId process;
  bool leaves = false;  ///< It moves to another host, and its logs are no longer needed.
};

/// The node is to end its processes and close the link.
struct Dismissal {
  enum class Kind : std::uint8_t { kUnfit, kGivenUp, kSucceeded, kStopped, kFailed };

  Kind kind = Kind::kUnfit;
  std::string reason;
};

// Both ways.

struct Beat {};

}  // namespace node

using NodeMessage = std::variant<node::Join, node::Ready, node::Spawned, node::Linked, node::Exited,
                                 node::Unreachable, node::Leaving, node::Welcome, node::Spawn,
                                 node::Kill, node::Dismissal, node::Beat, node::Health>;

}  // namespace understudy::engine
