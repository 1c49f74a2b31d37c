#include "supervision/fleet.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace understudy::engine {

Fleet::Fleet(const TreeOptions& options)
    : options_(options), placement_(options), berths_(placement_.processes()) {
  if (!options.cluster || options.cluster->root_works) add(kRootNode, "", options.devices);
}

void Fleet::add(NodeId id, std::string name, std::vector<int> devices) {
  TreeOptions own = options_;
  own.devices = std::move(devices);
  nodes_.emplace(id, Node{std::move(name), DeviceRoster(own)});
  if (started_) return place_the_homeless();
  started_ = nodes_.size() == options_.cluster.value_or(ClusterOptions()).nodes;
  for (ProcessId process; started_ && process.value < berths_.size(); process = process.next()) {
    berths_[process.value] = {std::next(nodes_.begin(), placement_.home_of(process))->first,
                              placement_.at_home_with(process)};
  }
}

bool Fleet::can_never_start() const {
  const ClusterOptions cluster = options_.cluster.value_or(ClusterOptions());
  return !started_ && refused_launches_ > 0 && cluster.launched_nodes > 0 &&
         cluster.launched_nodes < cluster.nodes + refused_launches_;
}

std::vector<ProcessId> Fleet::remove(NodeId id, Place place) {
  nodes_.erase(id);
  std::vector<ProcessId> moved;
  for (ProcessId process; process.value < berths_.size(); process = process.next()) {
    Berth& berth = berths_[process.value];
    if (berth.node != id) continue;
    berth = {std::nullopt, berth.neighbours, place};
    moved.push_back(process);
  }
  if (started_) place_the_homeless();
  return moved;
}

bool Fleet::all_have_nodes() const {
  return std::ranges::all_of(berths_, [](const Berth& berth) { return berth.node.has_value(); });
}

void Fleet::place_the_homeless() {
  const std::optional<NodeId> first = least_loaded();
  if (!first) return;
  const bool together = is_spare(*first);
  for (ProcessId process; process.value < berths_.size(); process = process.next()) {
    Berth& berth = berths_[process.value];
    if (berth.node) continue;
    berth.node = together ? first : least_loaded();
    if (!together) berth.neighbours = placement_.range_of(process);
  }
}

std::uint32_t Fleet::load_of(NodeId id) const {
  return static_cast<std::uint32_t>(std::ranges::count(berths_, id, &Berth::node));
}

// Of equals the newest, since the root's has the coordinator to run as well.
std::optional<NodeId> Fleet::least_loaded() const {
  std::optional<NodeId> least;
  for (const auto& [id, node] : nodes_) {
    if (!node.notice && (!least || load_of(id) <= load_of(*least))) least = id;
  }
  return least;
}

}  // namespace understudy::engine
