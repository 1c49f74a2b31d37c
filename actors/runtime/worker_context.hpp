// The settings and services that the workers of one process share.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "actors/faults/fault_spec.hpp"
#include "actors/protocol/worker_protocol.hpp"
#include "actors/runtime/host_log.hpp"
#include "actors/runtime/job_services.hpp"
#include "actors/runtime/shared_status.hpp"

namespace understudy::engine {

struct WorkerContext {
  std::uint32_t workers = 1;
  std::uint32_t workers_on_host = 1;
  JobServices services;
  RunStore store;
  WorkerOptions options;
  std::shared_ptr<HostLog> log;
  bool spins = false;  ///< Each worker on this host has a core, and so may spin while it waits.
  /// The largest state of which a worker may keep a `HeldState`.
  std::uint64_t most_held_bytes = 0;
  /// The GPU of each worker of this process that has one.
  std::map<WorkerId, int> devices;

  std::shared_ptr<SharedStatus> shared_status;
  std::vector<FaultSpec> faults;
  int parent_pid = 0;
  bool parent_is_root = true;  ///< If not, it is the process of a node.
  std::function<void()> cut_links;
  /// For `DirectConnections`: how many one worker may dial, and how.
  std::size_t most_dialled = 0;
  std::function<void(Address from, Address to)> dial;
};

}  // namespace understudy::engine
