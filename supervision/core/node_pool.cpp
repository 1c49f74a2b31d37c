#include "supervision/core/node_pool.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace understudy::engine {

NodePool::NodePool(const TreeOptions& options)
    : options_(options), placement_(options), assignments_(placement_.processes()) {
  const ClusterOptions cluster = options.cluster.value_or(ClusterOptions());
  awaited_ = cluster.nodes;
  if (cluster.takeover) awaited_ = cluster.takeover->nodes - (cluster.root_works ? 0 : 1);
  if (cluster.root_works) add(kRootNode, "", options.devices);
}

void NodePool::add(NodeId id, std::string name, std::vector<int> devices) {
  TreeOptions own = options_;
  own.devices = std::move(devices);
  nodes_.emplace(id, Node{std::move(name), DeviceHealth(own)});
  if (started_) return place_unassigned();
  if (nodes_.size() >= awaited_) start();
}

void NodePool::stop_waiting() {
  awaited_ = 1;
  if (!started_ && !nodes_.empty()) start();
}

void NodePool::start() {
  started_ = true;
  TreeOptions present = options_;
  present.cluster = {.nodes = static_cast<std::uint32_t>(nodes_.size())};
  const Placement homes(present);
  for (ProcessId process; process.value < assignments_.size(); process = process.next()) {
    assignments_[process.value] = {std::next(nodes_.begin(), homes.home_of(process))->first,
                                   homes.at_home_with(process)};
  }
}

bool NodePool::can_never_start() const {
  const ClusterOptions cluster = options_.cluster.value_or(ClusterOptions());
  return !started_ && !cluster.takeover && refused_launches_ > 0 && cluster.launched_nodes > 0 &&
         cluster.launched_nodes < cluster.nodes + refused_launches_;
}

std::vector<ProcessId> NodePool::remove(NodeId id, Place place) {
  nodes_.erase(id);
  std::vector<ProcessId> moved;
  for (ProcessId process; process.value < assignments_.size(); process = process.next()) {
    Assignment& assignment = assignments_[process.value];
    if (assignment.node != id) continue;
    assignment = {std::nullopt, assignment.neighbours, place};
    moved.push_back(process);
  }
  if (started_) place_unassigned();
  return moved;
}

bool NodePool::all_have_nodes() const {
  return std::ranges::all_of(
      assignments_, [](const Assignment& assignment) { return assignment.node.has_value(); });
}

void NodePool::place_unassigned() {
  const std::optional<NodeId> first = least_loaded();
  if (!first) return;
  const bool together = is_spare(*first);
  for (ProcessId process; process.value < assignments_.size(); process = process.next()) {
    Assignment& assignment = assignments_[process.value];
    if (assignment.node) continue;
    assignment.node = together ? first : least_loaded();
    if (!together) assignment.neighbours = placement_.range_of(process);
  }
}

std::uint32_t NodePool::load_of(NodeId id) const {
  return static_cast<std::uint32_t>(std::ranges::count(assignments_, id, &Assignment::node));
}

// A tie goes to the newest node, since the root's node also runs the coordinator.
std::optional<NodeId> NodePool::least_loaded() const {
  std::optional<NodeId> least;
  for (const auto& [id, node] : nodes_) {
    if (!node.notice && (!least || load_of(id) <= load_of(*least))) least = id;
  }
  return least;
}

}  // namespace understudy::engine
