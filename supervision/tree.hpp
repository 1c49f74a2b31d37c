// The supervision tree of one run, as seen from outside.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/drill.hpp"
#include "actors/job_services.hpp"
#include "messages/protocol.hpp"
#include "messages/tls.hpp"
#include "supervision/events.hpp"
#include "supervision/process_setup.hpp"

namespace understudy::engine {

/// Where the nodes of a cluster call.
struct Reception {
  std::shared_ptr<Descriptor> socket;  ///< Listening; null for a run on one host.
  std::vector<Key> keys;               ///< A node needs one of these,
  std::string build;                   ///< and this.
  std::string host = kLoopback;        ///< Where the root's own worker processes listen,
  PortRange ports;                     ///< and those of every node.
  NodeBrief brief;
};

struct TreePlan {
  TreeOptions options;
  /// Its folders exist. Worker processes reach them through the real file system.
  RunStore store;
  Epoch epoch;                          ///< Already durable.
  std::vector<Checkpoint> checkpoints;  ///< To resume from; oldest first.
  std::vector<Drill> drills;
  std::string key;  ///< Of the worker processes. Empty: a new one.
  Reception reception;
  std::string output_folder;  ///< For what worker processes print. Empty: it is not kept.

  /// For workers in this process.
  JobServices services;
  /// For worker processes, which make their own services from it: see `serve_as_worker_process`.
  std::string job_description;

  /// Durably records the checkpoints that count, on a thread of the tree. With std::system_error
  /// the run goes on without the newest; any other exception ends it.
  std::function<void(const std::vector<Checkpoint>&)> commit;
  /// Durably publishes a snapshot, on the same thread, and returns what there is to tell. Any
  /// exception ends the run.
  std::function<std::vector<Event>(const Snapshot&)> publish;
  /// Called on a thread of the tree, one event at a time. It must not throw.
  std::function<void(const Event&)> notify;
  /// If set, it is called likewise when the run has failed, with `Coordinator::starts`.
  std::function<void(std::vector<Order>)> keep_starts;
};

/// Starts the tree and runs the job. It installs no signal handler in this process.
class Tree {
 public:
  explicit Tree(TreePlan plan);
  /// Returns when no worker process is left. Job code in this process cannot be interrupted: if it
  /// is still running after a short wait, its thread is left behind.
  ~Tree();

  /// The first call checkpoints at the next barrier and then stops; the second stops at once. Any
  /// thread may call it, but not a signal handler.
  void stop();

  /// Waits for the end. None of the plan's functions is called after it has returned.
  Outcome wait();

  /// After a success the nodes stay until this tells them how the run has really ended, so that a
  /// launcher does not count them as done before the output is there. Without it they are told of a
  /// failure.
  void dismiss_nodes(Outcome end);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

/// Call it first in `main`. In a process that a tree started it serves that tree and never
/// returns; in any other it returns at once.
void serve_as_worker_process(
    const std::function<JobServices(const std::string& job_description)>& make_services);

}  // namespace understudy::engine
