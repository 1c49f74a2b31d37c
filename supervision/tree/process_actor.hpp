// The process supervisor: the actor that owns one process's workers and routes what they send.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "actors/runtime/worker_executor.hpp"
#include "base/process/numa.hpp"
#include "messages/transport/actor_system.hpp"
#include "messages/transport/tls.hpp"
#include "supervision/process/process_setup.hpp"

namespace understudy::engine {

using WorkerExecutors = std::vector<std::shared_ptr<WorkerExecutor>>;

struct ProcessPlan {
  ProcessSetup setup;
  JobServices services;
  FileSystem* files = nullptr;
  std::shared_ptr<SharedStatus> shared_status;
  std::shared_ptr<HostLog> log;
  std::optional<Key> key;  ///< For links to other worker processes, if the run needs those.
  Descriptor to_parent;
  /// The root, where it is in this same process. Otherwise the parent is dialled.
  caf::actor root;
  /// Called once, when the actor ends. There is no failure after `Quit`. The executors are
  /// cancelled, but may still be running.
  std::function<void(WorkerExecutors, std::optional<Failure>)> on_end;
  std::size_t cores = allowed_cores().size();  ///< For all processes of the host.
};

caf::actor spawn_process_supervisor(caf::actor_system& system, ProcessPlan plan);

}  // namespace understudy::engine
