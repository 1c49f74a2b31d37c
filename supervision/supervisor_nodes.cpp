// The supervisor's dealings with whole nodes: those that come, leave, or are lost.

#include <fmt/core.h>

#include <algorithm>

#include "supervision/supervisor.hpp"

namespace understudy::engine {
namespace {

// A scheduler that stops the whole run signals its nodes one after another.
constexpr Seconds kTimeForSignalsToSpread{1};

}  // namespace

void Supervisor::on_node_joined(NodeId node, const std::string& name, int pid,
                                std::vector<int> devices, Seconds now) {
  if (coordinator_.ending()) return;
  fleet_.add(node, name, std::move(devices));
  actions_.emplace_back(Event(event::NodeJoined{name, pid, fleet_.is_spare(node)}));
  restarts_pending_ = true;
  advance(now);
}

// Whoever has joined by hand can try again, so the run waits on, up to its join timeout.
void Supervisor::on_node_refused(const node::Join& join, const std::string& trouble, Seconds now) {
  if (coordinator_.ending()) return;
  const std::string text = join.name + " cannot take part: " + trouble;
  if (join.launched) fleet_.count_refused_launch();
  if (fleet_.can_never_start()) {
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

// A checkpoint first leaves its workers little to replay.
void Supervisor::on_node_leaving(NodeId node, Seconds now) {
  const auto found = fleet_.nodes().find(node);
  if (found == fleet_.nodes().end() || found->second.notice) return;
  found->second.notice = Fleet::Notice{now, coordinator_.cue().round};
  if (fleet_.has_started() && !fleet_.is_spare(node)) coordinator_.hurry_checkpoint();
  on_tick(now);
}

// Either may be at fault, so the one goes that more dials have failed at, and never the root's.
void Supervisor::on_unreachable(NodeId from, NodeId to, Seconds now) {
  auto& nodes = fleet_.nodes();
  if (!nodes.contains(from) || !nodes.contains(to) || coordinator_.ending()) return;
  const bool dialler_is_worse = ++nodes.at(from).complaints > ++nodes.at(to).complaints;
  if (to == kRootNode || (from != kRootNode && dialler_is_worse)) std::swap(from, to);
  const std::string other = from == kRootNode ? "the root's host" : nodes.at(from).name;
  dismiss(to, node::Dismissal::Kind::kGivenUp, "it has no connection with " + other, now);
  advance(now);
}

void Supervisor::review_nodes(Seconds now) {
  const Seconds longest = options_.grace.value_or(Seconds(0)) / 2;
  std::vector<NodeId> going;
  for (const auto& [id, node] : fleet_.nodes()) {
    if (!node.notice || stop_deadline_) continue;
    const Seconds waited = now - node.notice->time;
    const bool ready = !fleet_.has_started() || fleet_.is_spare(id) ||
                       coordinator_.has_checkpoint_after(node.notice->round);
    if (waited >= longest || (ready && waited >= kTimeForSignalsToSpread)) going.push_back(id);
  }
  for (const NodeId id : going)
    dismiss(id, node::Dismissal::Kind::kStopped, "it was told to stop", now);

  if (fleet_.all_have_nodes()) wanting_nodes_since_ = now;
  if (!options_.cluster || now - wanting_nodes_since_ <= options_.cluster->join_timeout) return;
  const double seconds = options_.cluster->join_timeout.count();
  coordinator_.fail(
      {FailureKind::kNodeLost,
       fleet_.has_started()
           ? fmt::format("every node is lost, and none has joined in {} s", seconds)
           : fmt::format("only {} of {} nodes are here after {} s. See that the others run and can "
                         "reach this host, or raise --join-timeout",
                         fleet_.nodes().size(), options_.cluster->nodes, seconds)});
}

void Supervisor::dismiss(NodeId node, node::Dismissal::Kind kind, const std::string& cause,
                         Seconds now) {
  actions_.emplace_back(action::Dismiss{node, {kind, cause}});
  lose_node(node, cause, now);
}

// Nobody can be sure that its processes have ended. They need not have: nothing that they send
// counts any more, and they write only to files of their own attempts.
void Supervisor::lose_node(NodeId node, const std::string& cause, Seconds now) {
  if (!fleet_.nodes().contains(node) || coordinator_.ending()) return;
  const std::string name = fleet_.nodes().at(node).name;
  actions_.emplace_back(Event(event::NodeLost{name, cause}));
  const Place place = place_at(coordinator_.cue());
  std::vector<WorkerId> lost;
  for (const ProcessId id : fleet_.remove(node, place)) {
    Process& process = processes_[id.value];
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
  judge(lost, failure, true, now);
}

}  // namespace understudy::engine
