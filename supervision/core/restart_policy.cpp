#include "supervision/core/restart_policy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace understudy::engine {
namespace {

constexpr std::uint32_t kFailuresToEscalate = 2;
constexpr std::uint32_t kFailuresToGiveUp = 3;
constexpr Seconds kFirstBackoff{0.05};
constexpr Seconds kLongestBackoff{5};

bool looks_like_a_bug(FailureKind kind) {
  return kind == FailureKind::kException || kind == FailureKind::kCrashed ||
         kind == FailureKind::kHung;
}

RestartDecision give_up(std::string reason) {
  return {.kind = RestartDecision::Kind::kFail, .reason = std::move(reason)};
}

}  // namespace

RestartPolicy::RestartPolicy(const TreeOptions& options, std::uint32_t dropped, std::uint64_t seed)
    : options_(options.restarts),
      recovers_(options.recovery.mode != RecoveryMode::kOff),
      avoids_devices_(options.processes > 0 && options_.budget() > 0 && !options.devices.empty()),
      droppable_(options_.tolerated_workers - std::min(dropped, options_.tolerated_workers)),
      jitter_(seed) {}

void RestartPolicy::on_progress(Round round) {
  if (round <= furthest_) return;
  furthest_ = round;
  failure_counts_.clear();
}

RestartDecision RestartPolicy::decide_restart(const std::vector<WorkerId>& workers,
                                              const Failure& failure, Seconds now) {
  if (failure.kind == FailureKind::kFatal || failure.kind == FailureKind::kBadInput) {
    return give_up("");
  }
  if (!recovers_) return give_up("Recovery is off.");

  const std::uint32_t failures = count(workers, now);
  const std::uint32_t bug_failures =
      looks_like_a_bug(failure.kind) ? ++failure_counts_[{workers.front(), failure.place}] : 0;
  // A GPU that keeps failing is soon avoided, and the budget must not end the run before that.
  const bool bounded = avoids_devices_ && is_of_device(failure.kind);
  const bool over_budget = restarts_.size() > options_.budget() && !bounded;

  std::vector<WorkerId> suspects = failure.culprit ? std::vector{*failure.culprit} : workers;
  const bool droppable = suspects.size() <= droppable_;
  if (droppable && (failures >= kFailuresToGiveUp || over_budget)) return drop(std::move(suspects));
  if (bug_failures >= kFailuresToGiveUp) {
    return give_up(fmt::format("It failed there {} times, so a restart is no cure.", bug_failures));
  }
  if (over_budget && !options_.max_restarts) {
    return give_up(
        fmt::format("The budget of {} restarts without progress is spent (see --max-restarts).",
                    options_.budget()));
  }
  if (over_budget) {
    return give_up(fmt::format("The budget of {} restarts in {} s is spent (see --max-restarts).",
                               options_.budget(), options_.window.count()));
  }
  // Healthy workers do not repeat work for the sake of one that may be dropped.
  const bool escalate = bug_failures >= kFailuresToEscalate && !droppable;
  return {escalate ? RestartDecision::Kind::kEscalate : RestartDecision::Kind::kRestart,
          backoff(failures)};
}

std::uint32_t RestartPolicy::count(const std::vector<WorkerId>& workers, Seconds now) {
  // Time alone expires no restart, or a failure that takes longer than the window to recur would be
  // retried for ever.
  std::erase_if(restarts_, [&](const Restart& restart) {
    return restart.furthest < furthest_ &&
           (!options_.max_restarts || now - restart.time > options_.window);
  });
  auto group = std::ranges::find_if(restarts_, [&](const Restart& restart) {
    return restart.furthest == furthest_ && std::ranges::none_of(workers, [&](WorkerId worker) {
             return restart.workers.contains(worker);
           });
  });
  if (group == restarts_.end()) group = restarts_.insert(group, {furthest_, now});
  group->workers.insert(workers.begin(), workers.end());
  return static_cast<std::uint32_t>(std::ranges::count_if(restarts_, [&](const Restart& restart) {
    return restart.furthest == furthest_ && restart.workers.contains(workers.front());
  }));
}

// What was spent on the dropped workers goes back to the budget.
RestartDecision RestartPolicy::drop(std::vector<WorkerId> workers) {
  droppable_ -= static_cast<std::uint32_t>(workers.size());
  std::erase_if(restarts_,
                [&](const Restart& restart) { return restart.workers.contains(workers.front()); });
  failure_counts_.clear();
  return {.kind = RestartDecision::Kind::kDrop, .dropped = std::move(workers)};
}

// The first restart is immediate. Later ones back off exponentially, with jitter.
Seconds RestartPolicy::backoff(std::uint32_t failures) {
  if (failures < 2) return Seconds(0);
  const Seconds longest = std::min(kFirstBackoff * std::exp2(failures - 2), kLongestBackoff);
  return longest * std::uniform_real_distribution(0.5, 1.0)(jitter_);
}

}  // namespace understudy::engine
