#include "supervision/core/node_pool.hpp"

#include <algorithm>
#include <utility>

namespace understudy::engine {
namespace {

// A move must lower the highest load to this share of it.
constexpr double kWorthwhileLoad = 0.95;

}  // namespace

NodePool::NodePool(const TreeOptions& options)
    : options_(options),
      cluster_(options.cluster.value_or(ClusterOptions())),
      placement_(options),
      assignments_(placement_.processes()),
      awaited_(cluster_.nodes) {
  if (cluster_.takeover)
    awaited_ = std::max(awaited_, cluster_.takeover->nodes - (cluster_.root_works ? 0 : 1));
  if (cluster_.root_works) add(kRootNode, "", {options.devices, cluster_.root_cores});
}

void NodePool::add(NodeId id, std::string name, Hardware hardware, Seconds now) {
  nodes_.emplace(id, Node{std::move(name), DeviceHealth(options_, std::move(hardware.devices)),
                          std::max(hardware.cores, 1U), now});
  started_ ? place_unassigned() : start_if_complete();
}

void NodePool::stop_waiting() {
  awaited_ = 1;
  if (!started_) start_if_complete();
}

void NodePool::start_if_complete() {
  const std::vector<Host> present = hosts();
  if (present.empty() || present.size() < awaited_) return;
  started_ = true;
  Layout layout = share_out(placement_.processes(), present, cluster_.most_processes);
  // Equal hosts start as `Placement` says, against which injected faults have been checked.
  if (std::ranges::count(present, present.front().capacity, &Host::capacity) ==
      std::ssize(present)) {
    TreeOptions on_these = options_;
    on_these.cluster = {.nodes = static_cast<std::uint32_t>(present.size())};
    const Placement homes(on_these);
    for (ProcessId process; process.value < layout.size(); process = process.next()) {
      layout[process.value] = present[homes.home_of(process)].node;
    }
  }
  assign_unassigned(layout);
}

bool NodePool::can_never_start() const {
  return !started_ && !cluster_.takeover && refused_launches_ > 0 && cluster_.launched_nodes > 0 &&
         cluster_.launched_nodes < cluster_.nodes + refused_launches_;
}

void NodePool::remove(NodeId id, Place place) {
  nodes_.erase(id);
  for (Assignment& assignment : assignments_) {
    if (assignment.node == id) assignment = {std::nullopt, assignment.hosting, place};
  }
  if (started_) place_unassigned();
}

bool NodePool::all_have_nodes() const {
  return std::ranges::all_of(
      assignments_, [](const Assignment& assignment) { return assignment.node.has_value(); });
}

void NodePool::place_unassigned() {
  // A tie goes to the newest node, since the root's node also runs the coordinator.
  std::vector<Host> takers = hosts();
  std::ranges::reverse(takers);
  if (takers.empty() || all_have_nodes()) return;
  const auto unassigned = static_cast<std::uint32_t>(
      std::ranges::count_if(assignments_, [](const Assignment& one) { return !one.node; }));
  std::vector<std::uint32_t> holds(takers.size());
  std::ranges::transform(takers, holds.begin(), &Host::processes);
  Layout layout = completed(takers, apportion(unassigned, takers, holds, cluster_.most_processes));

  // On one spare the workers still share memory, and the other spares stay free.
  const Host& spare = *std::ranges::max_element(
      takers, {}, [](const Host& host) { return host.processes == 0 ? host.capacity : 0; });
  // Workers that are all neighbours log no digests, and a replay must find the same as they did.
  if (assignments_.front().hosting.neighbours.size() == options_.workers) {
    layout = completed({spare}, {unassigned});
  } else if (spare.processes == 0 && unassigned <= cluster_.most_processes) {
    Layout together = completed({spare}, {unassigned});
    if (highest_load(together) <= highest_load(layout)) layout = std::move(together);
  }
  assign_unassigned(layout);
}

Layout NodePool::completed(const std::vector<Host>& hosts,
                           const std::vector<std::uint32_t>& counts) const {
  Layout places;
  for (std::size_t at = 0; at < hosts.size(); ++at) {
    places.insert(places.end(), counts[at], hosts[at].node);
  }
  Layout layout;
  layout.reserve(assignments_.size());
  for (std::size_t next = 0; const Assignment& assignment : assignments_) {
    layout.push_back(assignment.node ? *assignment.node : places[next++]);
  }
  return layout;
}

// Consecutive processes that come to a node together are neighbours, unless they were apart before.
void NodePool::assign_unassigned(const Layout& layout) {
  for (std::uint32_t first = 0, end = 0; first < layout.size(); first = std::max(end, first + 1)) {
    const NodeId node = layout[first];
    end = first;
    const auto comes_along = [&](const Assignment& other) {
      return !other.node && other.hosting.neighbours == assignments_[first].hosting.neighbours;
    };
    while (end < layout.size() && layout[end] == node && comes_along(assignments_[end])) ++end;
    if (end == first) continue;
    const auto processes = static_cast<std::uint32_t>(std::ranges::count(layout, node));
    const Hosting hosting{.neighbours = {placement_.range_of(ProcessId(first)).first,
                                         placement_.range_of(ProcessId(end - 1)).end},
                          .workers_before = workers_on(node),
                          .threads = cluster_.threads_follow_cores
                                         ? std::max(1U, nodes_.at(node).cores / processes)
                                         : options_.threads};
    for (std::uint32_t at = first; at < end; ++at) {
      assignments_[at].node = node;
      assignments_[at].hosting = hosting;
    }
  }
}

std::optional<Layout> NodePool::better_layout(Seconds joined_by) const {
  if (!all_have_nodes()) return std::nullopt;
  Layout present;
  for (const Assignment& assignment : assignments_) {
    const Node& node = nodes_.at(*assignment.node);
    // The workers of a leaving node are about to be placed anew. Those that have fallen back to the
    // CPU would compute other bits on a GPU.
    if (node.notice || node.devices.usable().empty() != options_.devices.empty())
      return std::nullopt;
    present.push_back(*assignment.node);
  }
  std::vector<Host> settled = hosts();
  std::erase_if(settled, [&](const Host& host) {
    return host.processes == 0 && nodes_.at(host.node).joined_at > joined_by;
  });
  Layout layout = share_out(placement_.processes(), std::move(settled), cluster_.most_processes);
  if (highest_load(layout) > kWorthwhileLoad * highest_load(present)) return std::nullopt;
  return layout;
}

void NodePool::adopt(const Layout& layout, std::optional<Place> place) {
  for (std::size_t at = 0; Assignment & assignment : assignments_) {
    if (assignment.node != layout[at++]) assignment.moved_at = place;
    assignment.node.reset();
    assignment.hosting = {};
  }
  assign_unassigned(layout);
}

std::vector<Host> NodePool::hosts() const {
  std::map<NodeId, Host> all;
  std::map<NodeId, std::uint32_t> longest;
  for (std::uint32_t at = 0, length = 0; at < assignments_.size(); ++at) {
    const std::optional<NodeId> node = assignments_[at].node;
    if (!node) continue;
    length = at > 0 && assignments_[at - 1].node == node ? length + 1 : 1;
    ++all[*node].processes;
    if (length <= longest[*node]) continue;
    longest[*node] = length;
    all[*node].middle = at + 1 - length / 2.0;
  }
  std::vector<Host> staying;
  for (const auto& [id, node] : nodes_) {
    if (!node.notice) staying.push_back({id, capacity_of(id), all[id].processes, all[id].middle});
  }
  return staying;
}

std::uint32_t NodePool::capacity_of(NodeId id) const {
  const Node& node = nodes_.at(id);
  if (options_.devices.empty()) return node.cores;
  return std::max(1U, static_cast<std::uint32_t>(node.devices.usable().size()));
}

double NodePool::highest_load(const Layout& layout) const {
  std::map<NodeId, double> workers;
  for (ProcessId process; process.value < layout.size(); process = process.next()) {
    workers[layout[process.value]] += placement_.range_of(process).size();
  }
  double highest = 0;
  for (const auto& [id, count] : workers) highest = std::max(highest, count / capacity_of(id));
  return highest;
}

std::uint32_t NodePool::workers_on(NodeId id) const {
  std::uint32_t workers = 0;
  for (ProcessId process; process.value < assignments_.size(); process = process.next()) {
    if (assignment(process).node == id) workers += placement_.range_of(process).size();
  }
  return workers;
}

}  // namespace understudy::engine
