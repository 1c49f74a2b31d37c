// What the workers of one process have in common.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "actors/board.hpp"
#include "actors/drill.hpp"
#include "actors/job_services.hpp"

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

  std::shared_ptr<Board> board;
  std::vector<Drill> drills;
  int parent_pid = 0;
  bool parent_is_root = true;  ///< If not, it is the process of a node.
  std::function<void()> cut_links;
};

}  // namespace understudy::engine
