// Every message that passes between two processes, and its encoding in Cap'n Proto.
#pragma once

#include <span>
#include <variant>
#include <vector>

#include "messages/protocol/node_messages.hpp"

namespace understudy::engine {

/// The first message each way on a link.
struct Hello {
  Endpoint from;
  Incarnation to;
  bool answer = false;
};

/// Updated endpoints of worker processes. Each process dials the older ones. Port 0 means ended.
struct Directory {
  std::vector<Endpoint> endpoints;
};

/// Commands or statuses that travel together. What several commands have in common is sent once.
struct WorkerCommands {
  std::vector<WorkerCommand> list;
};
struct WorkerStatuses {
  std::vector<WorkerStatus> list;
};

/// The run is over.
struct Quit {};

using Envelope = std::variant<Hello, Directory, WorkerCommands, WorkerStatuses, PeerMessage,
                              AttemptFailed, Quit, NodeMessage>;

/// CAF copies a vector of char in bulk, and anything else one element at a time.
std::vector<char> encode(const Envelope& envelope);

/// `bytes` is aligned to 8. Throws std::runtime_error if it is not a valid envelope.
Envelope decode(std::span<const char> bytes);

}  // namespace understudy::engine
