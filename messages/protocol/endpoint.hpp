// The identities and network addresses of a run's processes.
#pragma once

#include <cstdint>
#include <string>

#include "messages/protocol/ids.hpp"

namespace understudy::engine {

/// Counts the worker processes that a run has started, from 1. The root and each node are 0.
using Incarnation = Number<struct IncarnationTag, std::uint32_t>;

inline constexpr ProcessId kRootProcess{UINT32_MAX};

/// A node's process picks a random id between this one and the root's.
inline constexpr ProcessId kFirstNodeProcess{1U << 31U};

constexpr bool is_worker_process(ProcessId process) { return process < kFirstNodeProcess; }

struct Endpoint {
  ProcessId process;
  Incarnation incarnation;
  std::uint16_t port = 0;
  std::string host;  ///< Numeric. Empty: the root's host, at whatever address reaches the root.
  NodeId node;
};

}  // namespace understudy::engine
