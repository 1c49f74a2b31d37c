// All that passes between two processes, and its encoding in Cap'n Proto.
#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "messages/batch_pool.hpp"
#include "messages/node_protocol.hpp"

namespace understudy::engine {

/// The first message each way on a link.
struct Hello {
  Endpoint from;
  Incarnation to;
  bool answer = false;
};

/// News of some worker processes. Each dials those that are older than itself. One with port 0 has
/// ended.
struct Directory {
  std::vector<Endpoint> endpoints;
};

/// A letter whose `Delivery` has left its bytes in the sender's memory.
struct SharedLetter {
  Letter letter;
  SharedLocation location;
};

/// A `SharedLetter` could not be read.
struct CannotMap {
  SharedLocation location;
};

/// Orders or reports that travel together. What several orders have in common crosses once.
struct Orders {
  std::vector<Order> list;
};
struct Reports {
  std::vector<Report> list;
};

/// The run is over.
struct Quit {};

using Envelope = std::variant<Hello, Directory, Orders, Reports, Letter, SharedLetter, CannotMap,
                              AttemptFailed, Quit, NodeMessage>;

/// CAF copies a vector of char in bulk, and anything else one element at a time.
std::vector<char> encode(const Envelope& envelope);

/// `bytes` is aligned to 8. Throws std::runtime_error if it is no envelope.
Envelope decode(std::span<const char> bytes);

}  // namespace understudy::engine
