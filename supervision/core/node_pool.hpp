// The nodes of a run, and which of them each process is on.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "supervision/core/device_health.hpp"
#include "supervision/core/placement.hpp"

namespace understudy::engine {

class NodePool {
 public:
  /// A node's notice that it will soon be gone.
  struct Notice {
    Seconds time;
    Round round;
  };

  struct Node {
    std::string name;  ///< Empty for the root's.
    DeviceHealth devices;
    std::optional<Notice> notice;
    std::uint32_t failed_dials = 0;  ///< Between it and another node, in either direction.
  };

  struct Assignment {
    std::optional<NodeId> node;  ///< Nothing while it waits for one.
    /// The workers that will leave that node only if this process's do.
    WorkerRange neighbours;
    std::optional<Place> moved_at;
  };

  /// The pool starts with the root's node, unless that is to have no workers.
  explicit NodePool(const TreeOptions& options);

  /// No process is assigned until the initial number of nodes has joined.
  void add(NodeId id, std::string name, std::vector<int> devices);
  /// The run starts with the nodes that are there, or else with the first that joins.
  void stop_waiting();

  /// Moves all of a node's processes to a spare, or else spreads them over the others, and returns
  /// them. The run is at `place`.
  std::vector<ProcessId> remove(NodeId id, Place place);

  std::map<NodeId, Node>& nodes() { return nodes_; }
  const Assignment& assignment(ProcessId process) const { return assignments_[process.value]; }
  /// The process must be assigned to a node.
  Node& node_of(ProcessId process) { return nodes_.at(assignment(process).node.value()); }

  /// A node that ssh or a launcher has started was refused, and none will come in its place.
  void count_refused_launch() { ++refused_launches_; }
  bool can_never_start() const;

  bool has_started() const { return started_; }
  bool all_have_nodes() const;
  bool is_spare(NodeId id) const { return started_ && load_of(id) == 0; }

 private:
  std::uint32_t load_of(NodeId id) const;
  std::optional<NodeId> least_loaded() const;
  void start();
  void place_unassigned();

  TreeOptions options_;
  Placement placement_;
  std::map<NodeId, Node> nodes_;
  std::vector<Assignment> assignments_;
  std::uint32_t awaited_ = 1;  ///< How many nodes the run starts with.
  bool started_ = false;
  std::uint32_t refused_launches_ = 0;
};

}  // namespace understudy::engine
