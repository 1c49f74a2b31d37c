// The settings and services that the workers of one process share.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "actors/faults/fault_spec.hpp"
#include "actors/runtime/job_services.hpp"
#include "actors/runtime/shared_status.hpp"

namespace understudy::engine {

struct WorkerContext {
  std::uint32_t workers = 1;
  JobServices services;
  RunStore store;
  bool confined = true;  ///< Whether to keep what a replay needs: logs, digests and load notes.
  /// By worker: whether it reads this process's batches through shared memory.
  std::vector<bool> maps_batches;
  /// The GPU of each worker of this process that has one.
  std::map<WorkerId, int> devices;

  std::shared_ptr<SharedStatus> shared_status;
  std::vector<FaultSpec> faults;
  int parent_pid = 0;
  bool parent_is_root = true;  ///< If not, it is the process of a node.
  std::function<void()> cut_links;
};

}  // namespace understudy::engine
