#include "tests/simulator/campaign.hpp"

#include <exception>

#include "tests/simulator/failover.hpp"
#include "tests/simulator/world.hpp"

namespace understudy::engine::simulation {
namespace {

constexpr std::uint64_t kSeedsForEachFailover = 8;

}  // namespace

Campaign run_schedules(std::uint64_t first_seed, std::uint64_t count,
                       const std::function<void(const std::string& line)>& print) {
  Campaign campaign;
  for (std::uint64_t seed = first_seed; seed - first_seed < count; ++seed) {
    World world(draw_schedule(seed), {print, print != nullptr});
    try {
      while (!world.finished()) world.step();
      if (seed % kSeedsForEachFailover == 0) {
        for (const std::string& name : FailoverWorld(seed, print).run()) ++campaign.reached[name];
      }
    } catch (const std::exception& error) {
      campaign.violation = "seed " + std::to_string(seed) + ": " + error.what();
      break;
    }
    for (const std::string& name : world.reached()) ++campaign.reached[name];
  }
  return campaign;
}

}  // namespace understudy::engine::simulation
