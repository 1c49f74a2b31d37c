// How the supervisor handles nodes that join, leave or are lost.

#include <fmt/core.h>

#include "supervision/core/supervisor.hpp"

namespace understudy::engine {
namespace {

// A scheduler that stops the whole run signals its nodes one after another.
constexpr Seconds kTimeForSignalsToSpread{1};
// The hosts that watch a lease reach its new root within this time of each other.
constexpr Seconds kTimeForWaitingHosts{0.25};

}  // namespace

void Supervisor::on_node_joined(NodeId node, const std::string& name, int pid, Hardware hardware,
                                Seconds now) {
  if (coordinator_.ending()) return;
  pool_.add(node, name, std::move(hardware), now);
  shorten_wait_for_nodes(now);
  review_balance_at(now, now);
  actions_.emplace_back(Event(event::NodeJoined{name, pid, pool_.is_spare(node)}));
  restarts_pending_ = true;
  advance(now);
}

// A replacement may have come while the run had no root. To start with it saves a move.
void Supervisor::shorten_wait_for_nodes(Seconds now) {
  if (!start_deadline_ || pool_.has_started()) return;
  const ClusterOptions& cluster = *options_.cluster;
  const std::size_t hosts = pool_.nodes().size() + (cluster.root_works ? 0 : 1);
  if (hosts < cluster.takeover->nodes || now + kTimeForWaitingHosts >= *start_deadline_) return;
  start_deadline_ = now + kTimeForWaitingHosts;
  actions_.emplace_back(action::Wake{*start_deadline_});
}

// A node that was started by hand can try again, so the run keeps waiting until its join timeout.
void Supervisor::on_node_refused(const node::Join& join, const std::string& problem, Seconds now) {
  if (coordinator_.ending()) return;
  const std::string text = join.name + " cannot take part: " + problem;
  if (join.launched) pool_.count_refused_launch();
  if (pool_.can_never_start()) {
    coordinator_.fail({FailureKind::kNodeLost, text});
  } else {
    actions_.emplace_back(Event(event::Warning{text}));
  }
  advance(now);
}

void Supervisor::on_node_lost(NodeId node, const std::string& cause, Seconds now) {
  lose_node(node, cause, now);
  advance(now);
}

// Checkpoint first, so that the node's workers have little to replay after they move.
void Supervisor::on_node_leaving(NodeId node, Seconds now) {
  const auto found = pool_.nodes().find(node);
  if (found == pool_.nodes().end() || found->second.notice) return;
  found->second.notice = NodePool::Notice{now, coordinator_.position().round};
  if (pool_.has_started() && !pool_.is_spare(node)) coordinator_.hurry_checkpoint();
  review_balance_at(now, now);
  on_tick(now);
}

// Either may be at fault, so dismiss the one with more failed dials, but never the root's.
void Supervisor::on_unreachable(NodeId from, NodeId to, Seconds now) {
  auto& nodes = pool_.nodes();
  if (!nodes.contains(from) || !nodes.contains(to) || coordinator_.ending()) return;
  const bool dialler_is_worse = ++nodes.at(from).failed_dials > ++nodes.at(to).failed_dials;
  if (to == kRootNode || (from != kRootNode && dialler_is_worse)) std::swap(from, to);
  const std::string other = from == kRootNode ? "the root's host" : nodes.at(from).name;
  dismiss(to, node::Dismissal::Kind::kGivenUp, "it has no connection with " + other, now);
  advance(now);
}

void Supervisor::review_nodes(Seconds now) {
  const Seconds longest = options_.grace.value_or(Seconds(0)) / 2;
  std::vector<NodeId> going;
  for (const auto& [id, node] : pool_.nodes()) {
    if (!node.notice || stop_deadline_) continue;
    const Seconds waited = now - node.notice->time;
    const bool ready = !pool_.has_started() || pool_.is_spare(id) ||
                       coordinator_.has_checkpoint_after(node.notice->round);
    if (waited >= longest || (ready && waited >= kTimeForSignalsToSpread)) going.push_back(id);
  }
  for (const NodeId id : going)
    dismiss(id, node::Dismissal::Kind::kStopped, "it was told to stop", now);

  if (start_deadline_ && now >= *start_deadline_) {
    start_deadline_.reset();
    pool_.stop_waiting();
    restarts_pending_ = true;
  }
  if (pool_.all_have_nodes()) wanting_nodes_since_ = now;
  if (!options_.cluster || now - wanting_nodes_since_ <= options_.cluster->join_timeout) return;
  const double seconds = options_.cluster->join_timeout.count();
  coordinator_.fail(
      {FailureKind::kNodeLost,
       pool_.has_started()
           ? fmt::format("every node is lost, and none has joined in {} s", seconds)
           : fmt::format(
                 "only {} of {} nodes are here after {} s. Check that the others are up and "
                 "can reach this host, or raise --join-timeout",
                 pool_.nodes().size(), options_.cluster->nodes, seconds)});
}

void Supervisor::dismiss(NodeId node, node::Dismissal::Kind kind, const std::string& cause,
                         Seconds now) {
  actions_.emplace_back(action::Dismiss{node, {kind, cause}});
  lose_node(node, cause, now);
}

// The node's processes may still be running. That is safe: their messages are ignored from now on,
// and they write only to the files of their own attempts.
void Supervisor::lose_node(NodeId node, const std::string& cause, Seconds now) {
  if (!pool_.nodes().contains(node) || coordinator_.ending()) return;
  const std::string name = pool_.nodes().at(node).name;
  actions_.emplace_back(Event(event::NodeLost{name, cause}));
  const Place place = coordinator_.position().place;
  std::vector<WorkerId> lost;
  if (pool_.workers_on(node) > 0) move_policy_.on_lost(node, now);
  pool_.remove(node, place);
  review_balance_at(now, now);
  for (ProcessId id; id.value < processes_.size(); id = id.next()) {
    Process& process = processes_[id.value];
    if (process.node != node) continue;
    if (process.status == Process::Status::kUp) {
      for (const WorkerId worker : remaining_workers_of(id)) lost.push_back(worker);
    }
    process.status = Process::Status::kDown;
    process.pid.reset();
  }
  restarts_pending_ = true;
  if (lost.empty()) return;
  const Failure failure{FailureKind::kNodeLost, fmt::format("{} is lost: {}", name, cause), place};
  for (const WorkerId worker : lost) coordinator_.lose(worker, failure, "", now);
  decide_restart(lost, failure, true, now);
}

}  // namespace understudy::engine
