// Where the processes of a run are.
#pragma once

#include <cstdint>
#include <string>

#include "messages/ids.hpp"

namespace understudy::engine {

/// Counts the worker processes that a run has started, from 1. The root and each node are 0.
using Incarnation = Number<struct IncarnationTag, std::uint32_t>;

inline constexpr ProcessId kRootProcess{UINT32_MAX};

/// The process of a node draws its number at random from here up to the root's.
inline constexpr ProcessId kFirstNodeProcess{1U << 31U};

constexpr bool is_worker_process(ProcessId process) { return process < kFirstNodeProcess; }

/// A process, and where it listens.
struct Endpoint {
  ProcessId process;
  Incarnation incarnation;
  std::uint16_t port = 0;
  std::string host;  ///< Numeric. Empty: the root's host, at whatever address reaches the root.
  NodeId node;
};

}  // namespace understudy::engine
