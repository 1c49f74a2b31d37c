// The root supervisor's actor: the CAF shell around `Supervisor`.
#pragma once

#include <functional>

#include "supervision/tree/process_actor.hpp"
#include "supervision/tree/tree_plan.hpp"

namespace understudy::engine {

struct RootPlan {
  TreePlan tree;
  int key_fd = -1;  ///< Only if the run needs links between its worker processes.

  std::function<void(Outcome)> on_outcome;
  /// No worker process is left.
  std::function<void()> on_processes_gone;
  /// Where the workers live in this process: they have been cancelled.
  std::function<void(WorkerExecutors)> on_executors_cancelled;
};

/// See `Tree::dismiss_nodes`. Only the first counts.
struct OutputSettled {
  Outcome end;
};

caf::actor spawn_root_supervisor(caf::actor_system& system, RootPlan plan);

}  // namespace understudy::engine

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::OutputSettled)
