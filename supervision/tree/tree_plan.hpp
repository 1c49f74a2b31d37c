// All that a supervision tree is given for one run.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "actors/faults/fault_spec.hpp"
#include "actors/runtime/host_log.hpp"
#include "actors/runtime/job_services.hpp"
#include "messages/protocol/worker_messages.hpp"
#include "messages/transport/tls.hpp"
#include "supervision/core/events.hpp"
#include "supervision/process/process_setup.hpp"

namespace understudy::engine {

/// Where the root accepts connections from the nodes of a cluster.
struct ClusterListener {
  std::shared_ptr<Descriptor> socket;  ///< Listening; null for a run on one host.
  std::vector<Key> keys;               ///< A node needs one of these,
  std::string build;                   ///< and this.
  std::string host = kLoopback;        ///< Where the root's own worker processes listen,
  PortRange ports;                     ///< and those of every node.
  NodeConfig node_config;
};

struct TreePlan {
  TreeOptions options;
  /// Its folders exist. Worker processes reach them through the real file system.
  RunStore store;
  std::shared_ptr<HostLog> log;         ///< For the workers on this host.
  Epoch epoch;                          ///< Already durable.
  std::vector<Checkpoint> checkpoints;  ///< To resume from; oldest first.
  std::vector<FaultSpec> faults;
  std::string key;  ///< Of the worker processes. Empty: a new one.
  ClusterListener cluster_listener;
  std::string output_folder;  ///< For what worker processes print. Empty: it is not kept.

  /// For workers in this process.
  JobServices services;
  /// For worker processes, which make their own services from it: see `serve_as_worker_process`.
  std::string job_description;

  /// Durably records the committed checkpoints, on a thread of the tree. With std::system_error
  /// the run continues without the newest; any other exception ends it.
  std::function<void(const std::vector<Checkpoint>&)> commit;
  /// Durably publishes a snapshot, on the same thread, and returns the events to report. Any
  /// exception ends the run.
  std::function<std::vector<Event>(const Snapshot&)> publish;
  /// Called one event at a time, on the thread that serves the workers and heartbeats. It must
  /// neither throw nor wait for a disk or a reader.
  std::function<void(const Event&)> notify;
  /// If it is set and returns true as the tree ends, the nodes are to look for another root.
  std::function<bool()> leaves_nodes;
  /// If set, it is called likewise when the run has failed, with `Coordinator::replay_point`.
  std::function<void(std::optional<ReplayPoint>)> keep_replay_point;
};

}  // namespace understudy::engine
