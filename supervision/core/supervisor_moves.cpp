// How the supervisor moves processes between nodes, so that their loads follow their cores.
#include <algorithm>
#include <set>

#include "supervision/core/supervisor.hpp"

namespace understudy::engine {

void Supervisor::review_balance_at(Seconds at, Seconds now) {
  if (!options_.rebalances()) return;
  balance_review_ = at;
  if (at > now) actions_.emplace_back(action::Wake{at});
}

void Supervisor::note_end_of_move(Seconds now) {
  const std::optional<MoveEnd> end = coordinator_.take_ended_move();
  if (!end) return;
  move_policy_.on_move_ended(*end, now);
  review_balance_at(move_policy_.earliest_move(), now);
}

void Supervisor::review_balance(Seconds now) {
  note_end_of_move(now);
  if (!balance_review_ || now < *balance_review_ ||
      coordinator_.move_stage() > MoveStage::kWanted) {
    return;
  }
  balance_review_.reset();
  coordinator_.want_move(false);
  if (now < move_policy_.earliest_move())
    return review_balance_at(move_policy_.earliest_move(), now);

  const Seconds probation = move_policy_.probation(now);
  std::vector<Seconds> ends_of_probation;
  for (const auto& [id, node] : pool_.nodes()) {
    if (node.joined_at <= now - probation || !pool_.is_spare(id)) continue;
    // Rounding must not make the node too young at that time.
    ends_of_probation.push_back(node.joined_at + probation + Seconds(1e-6));
  }
  if (!plan_move(now)) {
    move_policy_.on_balanced();
  } else if (move_policy_.wait_for(ends_of_probation, now)) {
    return review_balance_at(move_policy_.earliest_move(), now);
  } else {
    coordinator_.want_move(true);
  }
  if (!ends_of_probation.empty()) review_balance_at(std::ranges::min(ends_of_probation), now);
}

std::optional<Layout> Supervisor::plan_move(Seconds now) const {
  std::optional<Layout> layout = pool_.better_layout(now - move_policy_.probation(now));
  if (layout && workers_moved_by(*layout).empty()) layout.reset();
  return layout;
}

std::vector<WorkerId> Supervisor::workers_moved_by(const Layout& layout) const {
  std::vector<WorkerId> moved;
  for (ProcessId id; id.value < processes_.size(); id = id.next()) {
    if (pool_.assignment(id).node == layout[id.value]) continue;
    for (const WorkerId worker : remaining_workers_of(id)) moved.push_back(worker);
  }
  return moved;
}

// The new epoch waits until the old processes are gone, so that they free their memory and ports.
void Supervisor::continue_move(Seconds now) {
  if (coordinator_.move_stage() == MoveStage::kCommitted) {
    // Nodes may have come, gone or given notice since the move was asked for.
    const std::optional<Layout> layout = plan_move(now);
    layout ? begin_move(*layout, now) : coordinator_.give_up_move(now);
  }
  const auto is_ending = [](const Process& process) {
    return process.status == Process::Status::kBeingKilled;
  };
  if (coordinator_.move_stage() == MoveStage::kLeaving &&
      std::ranges::none_of(processes_, is_ending)) {
    coordinator_.complete_move();
  }
}

void Supervisor::begin_move(const Layout& layout, Seconds now) {
  event::Rebalanced summary{.workers = workers_moved_by(layout)};
  for (const NodeId node : std::set(layout.begin(), layout.end())) {
    if (pool_.is_spare(node)) move_policy_.on_employed(node, now);
  }
  for (ProcessId id; id.value < processes_.size(); id = id.next()) {
    Process& process = processes_[id.value];
    if (process.status != Process::Status::kUp || process.node == layout[id.value]) continue;
    process.status = Process::Status::kBeingKilled;
    actions_.emplace_back(action::Kill{process.node, {.process = id, .leaves = true}});
  }
  // The superstep at the checkpoint has not run, so its injected faults are still to fire.
  const std::uint64_t next = coordinator_.last_pause().superstep;
  pool_.adopt(layout, next == 0 ? Place{Phase::kLoad} : Place{Phase::kCompute, next - 1});
  for (const auto& [id, node] : pool_.nodes())
    summary.nodes.push_back({node.name, pool_.workers_on(id)});
  coordinator_.begin_move(std::move(summary));
}

}  // namespace understudy::engine
