// The nodes of a cluster: their coming, and each way in which they can go.

#include <algorithm>

#include "tests/simulator/world.hpp"

namespace understudy::engine::simulation {

void World::start_nodes() {
  nodes_up_ = {kRootNode};
  split_.reset();
  const std::optional<ClusterOptions>& cluster = schedule_.options.cluster;
  if (!cluster) return;
  const std::uint32_t others = cluster->nodes - (cluster->root_works ? 1 : 0) + schedule_.spares;
  for (std::uint32_t count = 0; count < others; ++count) join_later(draw_delay());
}

void World::join_later(Microseconds delay) {
  with_root_after(delay, [this] {
    last_node_ = last_node_.next();
    nodes_up_.insert(last_node_);
    const std::uint32_t cores =
        Random(mix(schedule_.seed, last_node_.value)).between(1, schedule_.most_cores);
    balance_referee_->on_joined(last_node_, cores, root_time());
    supervisor_->on_node_joined(last_node_, "n" + std::to_string(last_node_.value), 0,
                                {.cores = cores}, root_time());
  });
}

void World::with_root_after(Microseconds delay, Agenda::Step tell) {
  agenda_.after(delay, [this, root = current_[kRoot], tell = std::move(tell)] {
    if (!root->alive) return;
    tell();
    serve_root();
  });
}

bool World::strike_node(Fault fault, WorkerId victim, WorkerId other) {
  if (fault == Fault::kNodeJoins || fault == Fault::kSpareLeaves) {
    fault == Fault::kNodeJoins ? join_later(0) : leave(last_node_);
    return true;
  }
  const Process* process = current_[placement_.process_of(victim)];
  if (process == nullptr || process->node == kRootNode || !nodes_up_.contains(process->node)) {
    return false;
  }
  const NodeId node = process->node;
  if (fault == Fault::kNodeLeaves) {
    leave(node);
    return true;
  }
  if (fault == Fault::kSplitNodes) {
    const Process* peer = current_[placement_.process_of(other)];
    return peer != nullptr && split(node, peer->node);
  }
  if (fault != Fault::kKillNode && fault != Fault::kCutOffNode) return false;
  note_moment("node lost", process->shells[victim.value]);
  lose_node(node, fault == Fault::kKillNode);
  return true;
}

void World::leave(NodeId node) {
  const auto half_grace = static_cast<Microseconds>(schedule_.options.grace->count() * 5e5);
  with_root_after(0, [this, node] {
    if (node == kRootNode) return;
    balance_referee_->on_leaving(node, root_time());
    supervisor_->on_node_leaving(node, root_time());
  });
  with_root_after(half_grace + 1, [this] { supervisor_->on_tick(root_time()); });
}

void World::lose_node(NodeId node, bool killed) {
  cut_off(node, killed);
  with_root_after(10 * draw_delay(), [this, node] {
    give_up(node);
    supervisor_->on_node_lost(node, "no heartbeat", root_time());
  });
}

void World::flap(NodeId node) {
  if (node == kRootNode || !fails(schedule_.flapping_nodes)) return;
  with_root_after(3 * draw_delay(), [this, node] {
    if (!nodes_up_.contains(node)) return;
    lose_node(node, true);
    join_later(100 * draw_delay());
  });
}

// Both still reach the root.
bool World::split(NodeId a, NodeId b) {
  if (a == b || split_ || !nodes_up_.contains(b)) return false;
  split_ = std::minmax(a, b);
  for (Link& link : links_) {
    if (can_reach(link)) continue;
    link.up = false;
    ++link.breaks;
  }
  with_root_after(20 * draw_delay(), [this, a, b] {
    split_.reset();
    supervisor_->on_unreachable(a, b, root_time());
  });
  return true;
}

bool World::can_reach(const Link& link) const {
  const auto [a, b] = std::minmax(link.ends[0]->node, link.ends[1]->node);
  if (a == b && link.ends[0]->id != kRoot && link.ends[1]->id != kRoot) return true;
  const bool with_root = link.ends[0]->id == kRoot || link.ends[1]->id == kRoot;
  return nodes_up_.contains(a) && nodes_up_.contains(b) && (with_root || split_ != std::pair(a, b));
}

// Unless they are killed, its processes compute and write for as long as they have anything to do.
void World::cut_off(NodeId node, bool killed) {
  nodes_up_.erase(node);
  for (Process& process : processes_) {
    if (process.node == node && killed) process.alive = false;
  }
  for (Link& link : links_) {
    if (can_reach(link)) continue;
    link.up = false;
    if (schedule_.steady || random_.one_in(2)) ++link.breaks;
  }
}

// The root hears no more of it. Most come back as spares, and one must where the root has no
// workers.
void World::give_up(NodeId node) {
  nodes_up_.erase(node);
  for (Process*& process : current_) {
    if (process == nullptr || process->node != node) continue;
    current_[kRoot]->links[process->id] = nullptr;
    process = nullptr;
  }
  if (!schedule_.options.cluster->root_works || (!schedule_.steady && random_.one_in(2))) {
    join_later(30 * draw_delay());
  }
}

}  // namespace understudy::engine::simulation
