#include "runs/check/crash_plan.hpp"

#include <algorithm>

namespace understudy::engine {
namespace {

// Calls `take` with `count` distinct pairs of a worker and a point from 1 to `points`.
template <class Take>
void spread(std::uint32_t workers, std::uint64_t points, std::uint64_t count, const Take& take) {
  for (std::uint64_t i = 0; i < count; ++i) {
    take(WorkerId(static_cast<std::uint32_t>(i % workers)),
         points - (count - 1 - i) * points / count);
  }
}

}  // namespace

CrashPlan plan_crashes(std::uint32_t workers, std::uint64_t supersteps, std::uint64_t most) {
  const auto place_of = [supersteps](std::uint64_t superstep) {
    return Place{superstep < supersteps ? Phase::kCompute : Phase::kFinish, superstep};
  };
  // Superstep 0 has no checkpoint.
  const std::uint64_t checkpoints = supersteps - 1;
  const std::uint64_t places = supersteps + 2;
  CrashPlan plan{.possible = workers * (checkpoints + places)};

  const std::uint64_t restores = std::min(workers * checkpoints, (most + 1) / 2);
  const std::uint64_t replays = std::min(workers * places, most - restores);
  spread(workers, checkpoints, restores, [&](WorkerId worker, std::uint64_t checkpoint) {
    plan.crashes.push_back({worker, place_of(checkpoint + 1), checkpoint});
  });
  spread(workers, places, replays, [&](WorkerId worker, std::uint64_t point) {
    plan.crashes.push_back({worker, point == 1 ? Place{Phase::kLoad} : place_of(point - 2)});
  });
  std::ranges::stable_sort(plan.crashes, {}, &Crash::place);
  return plan;
}

void aim_at_collectives(CrashPlan& plan, const std::vector<std::uint64_t>& collectives) {
  std::vector<Crash*> candidates;
  for (Crash& crash : plan.crashes) {
    if (crash.place.phase == Phase::kCompute && collectives.at(crash.place.superstep) > 0) {
      candidates.push_back(&crash);
    }
  }
  for (std::size_t at = 0; at < candidates.size(); at += 2) {
    Crash& crash = *candidates[at];
    crash.collective = collectives[crash.place.superstep] * (at + 1) / (candidates.size() + 1);
    crash.before_publishing = at % 4 == 0;
  }
}

}  // namespace understudy::engine
