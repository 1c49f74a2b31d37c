// The nodes of a run, and which of them each process is on.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "supervision/core/balance.hpp"
#include "supervision/core/device_health.hpp"
#include "supervision/core/placement.hpp"

namespace understudy::engine {

struct Hardware {
  std::vector<int> devices;
  std::uint32_t cores = 1;
};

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
    std::uint32_t cores = 1;
    Seconds joined_at{0};
    std::optional<Notice> notice;
    std::uint32_t failed_dials = 0;  ///< Between it and another node, in either direction.
  };

  struct Assignment {
    std::optional<NodeId> node;  ///< Nothing while it waits for one.
    /// Within an epoch, its neighbours leave that node only if this process does.
    Hosting hosting;
    std::optional<Place> moved_at;
  };

  /// The pool starts with the root's node, unless that is to have no workers.
  explicit NodePool(const TreeOptions& options);

  /// No process is assigned until the initial number of nodes has joined.
  void add(NodeId id, std::string name, Hardware hardware, Seconds now = {});
  /// The run starts with the nodes that are there, or else with the first that joins.
  void stop_waiting();

  /// Moves all of a node's processes to a spare, or else spreads them over the others. The run is
  /// at `place`.
  void remove(NodeId id, Place place);

  /// A layout that clearly lowers the highest load, on the nodes that have processes and the spares
  /// that had joined by `joined_by`.
  std::optional<Layout> better_layout(Seconds joined_by) const;
  /// Makes the workers of each node neighbours. That needs a new epoch.
  void adopt(const Layout& layout, std::optional<Place> place);

  std::map<NodeId, Node>& nodes() { return nodes_; }
  const std::map<NodeId, Node>& nodes() const { return nodes_; }
  const Assignment& assignment(ProcessId process) const { return assignments_[process.value]; }
  /// The process must be assigned to a node.
  Node& node_of(ProcessId process) { return nodes_.at(assignment(process).node.value()); }

  /// A node that ssh or a launcher has started was refused, and none will come in its place.
  void count_refused_launch() { ++refused_launches_; }
  bool can_never_start() const;

  bool has_started() const { return started_; }
  bool all_have_nodes() const;
  bool is_spare(NodeId id) const { return started_ && workers_on(id) == 0; }
  std::uint32_t workers_on(NodeId id) const;

 private:
  /// The nodes that may get processes, oldest first.
  std::vector<Host> hosts() const;
  std::uint32_t capacity_of(NodeId id) const;
  /// The most workers for each core or GPU on any node.
  double highest_load(const Layout& layout) const;
  void start_if_complete();
  void place_unassigned();
  /// The present layout, in which the hosts have taken `counts` of the unassigned processes.
  Layout completed(const std::vector<Host>& hosts, const std::vector<std::uint32_t>& counts) const;
  void assign_unassigned(const Layout& layout);

  TreeOptions options_;
  ClusterOptions cluster_;
  Placement placement_;
  std::map<NodeId, Node> nodes_;
  std::vector<Assignment> assignments_;
  std::uint32_t awaited_ = 1;  ///< How many nodes the run starts with.
  bool started_ = false;
  std::uint32_t refused_launches_ = 0;
};

}  // namespace understudy::engine
