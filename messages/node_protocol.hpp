// What the root and a node tell each other, beside the orders and reports that the node passes on.
// None is ever sent twice: a node whose link to the root breaks is lost, and can only join anew.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "messages/endpoint.hpp"
#include "messages/protocol.hpp"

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
  bool launched = false;  ///< By ssh or a launcher, which will start no other in its place.
};

struct Ready {
  std::string trouble;  ///< Why it cannot take part; empty if it can.
  std::vector<int> devices;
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

/// A process keeps dialling one on another node in vain.
struct Unreachable {
  Endpoint from;
  Endpoint to;
};

struct Vitals {
  WorkerId worker;
  double silent_seconds = 0;  ///< Since its process's last heartbeat.
  std::uint64_t process_bytes = 0;
  std::uint64_t superstep = 0;  ///< The last that it has begun.
};

/// Of the node's workers, a few times a second. It is only shown to the user.
struct Health {
  std::vector<Vitals> workers;
};

/// It has had SIGTERM, and will soon be gone.
struct Leaving {};

// To a node.

struct Welcome {
  std::string setup;  ///< The pattern for its processes, encoded.
  std::string key;    ///< Theirs.
};

struct Spawn {
  ProcessId process;
  Incarnation incarnation;
  std::vector<int> devices;
  WorkerRange neighbours;
  /// Where the run was when the process last changed its node. Earlier drills are spent.
  std::optional<Place> moved_at;
};

struct Kill {
  ProcessId process;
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
