#include "supervision/core/move_policy.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace understudy::engine {
namespace {

// Moves take at most about a tenth of a run's time.
constexpr double kGapPerCost = 10;
constexpr std::uint32_t kMostDoublings = 5;
// A move has paid off once its node has worked for the longer of these.
constexpr double kTimeoutsToPayOff = 2;
constexpr double kCostsToPayOff = 4;
constexpr double kTimeoutsToForgetLoss = 256;

}  // namespace

Seconds MovePolicy::probation(Seconds now) const {
  const auto recent = std::ranges::count_if(
      early_losses_, [&](Seconds time) { return now - time < kTimeoutsToForgetLoss * timeout_; });
  return timeout_ * std::exp2(recent);
}

void MovePolicy::on_lost(NodeId node, Seconds now) {
  earliest_move_ = std::max(earliest_move_, now + timeout_);
  const auto employed = employed_at_.extract(node);
  const Seconds pays_off = std::max(kTimeoutsToPayOff * timeout_, kCostsToPayOff * last_cost_);
  if (!employed || now - employed.mapped() >= pays_off) return;
  early_losses_.push_back(now);
  if (early_losses_.size() > kMostDoublings) early_losses_.pop_front();
}

bool MovePolicy::wait_for(const std::vector<Seconds>& ends_of_probation, Seconds now) {
  if (std::exchange(waited_, true)) return false;
  for (const Seconds end : ends_of_probation) {
    if (end <= now + timeout_) earliest_move_ = std::max(earliest_move_, end);
  }
  return earliest_move_ > now;
}

void MovePolicy::on_move_ended(MoveEnd end, Seconds now) {
  waited_ = false;
  given_up_ = end.moved ? 0 : std::min(given_up_ + 1, kMostDoublings);
  if (end.moved) last_cost_ = end.cost;
  earliest_move_ = now + std::max(timeout_ * std::exp2(given_up_), kGapPerCost * end.cost);
}

}  // namespace understudy::engine
