// All that passes between two processes, and its encoding in Cap'n Proto.
#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "messages/batch_pool.hpp"
#include "messages/protocol.hpp"

namespace understudy::engine {

/// Counts the processes that a run has started, from 1. The root is 0.
using Incarnation = Number<struct IncarnationTag, std::uint32_t>;

inline constexpr ProcessId kRootProcess{UINT32_MAX};

/// A process, and the loopback port on which it listens.
struct Endpoint {
  ProcessId process;
  Incarnation incarnation;
  std::uint16_t port = 0;
};

/// The first message each way on a link.
struct Hello {
  Endpoint from;
  Incarnation to;
  bool answer = false;
};

/// Each worker process dials those that are older than itself. One with port 0 has not started to
/// listen, or has ended.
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

/// An attempt has ended, in a process that lives on.
struct AttemptFailed {
  Address address;
  Failure failure;
};

/// The run is over.
struct Quit {};

using Envelope = std::variant<Hello, Directory, Order, Report, Letter, SharedLetter, CannotMap,
                              AttemptFailed, Quit>;

/// CAF copies a vector of char in bulk, and anything else one element at a time.
std::vector<char> encode(const Envelope& envelope);

/// `bytes` is aligned to 8. Throws std::runtime_error if it is no envelope.
Envelope decode(std::span<const char> bytes);

}  // namespace understudy::engine
