// Runs the schedules of a range of seeds.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace understudy::engine::simulation {

struct Campaign {
  std::map<std::string, std::uint64_t> reached;  ///< In how many schedules.
  std::string violation;                         ///< The first, with its seed; empty if none.
};

/// Stops at the first violation. With `print`, each schedule is traced.
Campaign run_schedules(std::uint64_t first_seed, std::uint64_t count,
                       const std::function<void(const std::string& line)>& print = {});

}  // namespace understudy::engine::simulation
