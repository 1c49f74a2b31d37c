// The coordinator's part in a move of workers between hosts. All workers are held at a checkpoint
// until it is committed, and a new epoch begins from it, so nothing is computed twice.
#include <algorithm>
#include <utility>

#include "supervision/core/coordinator.hpp"

namespace understudy::engine {

void Coordinator::want_move(bool wanted) {
  if (move_.stage <= MoveStage::kWanted)
    move_.stage = wanted ? MoveStage::kWanted : MoveStage::kNone;
}

// One slow checkpoint may have met an outage of the store. Two in a row show what it takes.
void Coordinator::hold_for_move(Seconds now) {
  const Seconds usual = std::ranges::min(checkpoint_times_);
  move_ = {MoveStage::kHolding, now, now + std::max(shortest_hold_limit_, 2 * usual)};
  actions_->emplace_back(action::Wake{move_.deadline});
}

// The checkpoint goes on like any other.
void Coordinator::give_up_move(Seconds now) {
  ended_move_ = {false, now - move_.began};
  move_ = {};
  control_changed_ = true;
}

void Coordinator::begin_move(event::Rebalanced summary) {
  for (const WorkerId worker : summary.workers) workers_[worker.value].status = Status::kMoving;
  summary.superstep = base_.header.superstep;
  move_.summary = std::move(summary);
  move_.stage = MoveStage::kLeaving;
}

void Coordinator::complete_move() {
  for (const WorkerId worker : workers_in(Status::kMoving)) workers_[worker.value] = {Status::kDue};
  reached_.epoch = reached_.epoch.next();
  move_.stage = MoveStage::kRestoring;
  begin_epoch(Cause::kMove);
}

void Coordinator::settle_move(Seconds now) {
  if (move_.stage == MoveStage::kHolding && !ending()) {
    const bool late = now >= move_.deadline;
    if (late) emitter_.emit(event::Note{"the checkpoint is slow, so workers will move later"});
    if (late || !tracker_.open()) give_up_move(now);
  }
  if (move_.stage != MoveStage::kRestoring) return;
  if (!ending() && std::ranges::any_of(workers_, &Worker::restoring)) return;
  ended_move_ = {true, now - move_.began};
  move_.summary.seconds = ended_move_->cost.count();
  emitter_.emit(std::exchange(move_, {}).summary);
}

}  // namespace understudy::engine
