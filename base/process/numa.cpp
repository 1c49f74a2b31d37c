#include "base/process/numa.hpp"

#include <sched.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <string>
#include <thread>

#include "base/words.hpp"

namespace understudy::engine {

std::vector<int> allowed_cores() {
  std::vector<int> cores;
  cpu_set_t set;
  if (::sched_getaffinity(0, sizeof set, &set) != 0) {  // There are more than the set holds.
    cores.resize(std::thread::hardware_concurrency());
    std::iota(cores.begin(), cores.end(), 0);
    return cores;
  }
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) cores.push_back(core);
  }
  return cores;
}

std::vector<int> cores_of_own_node(std::span<const int> cores, std::uint32_t process,
                                   std::uint32_t processes, const std::filesystem::path& root) {
  std::map<int, std::vector<int>> nodes;
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator(root / "sys/devices/system/node", absent)) {
    const std::string name = entry.path().filename();
    const auto node = name.starts_with("node") ? number_in<int>(name.substr(4)) : std::nullopt;
    for (const int core : node ? cores : std::span<const int>()) {
      if (exists(entry.path() / ("cpu" + std::to_string(core)), absent))
        nodes[*node].push_back(core);
    }
  }
  const auto is_equal_share = [&](const auto& node) {
    return node.second.size() * nodes.size() == cores.size();
  };
  if (nodes.size() < 2 || processes % nodes.size() != 0) return {};
  if (!std::ranges::all_of(nodes, is_equal_share)) return {};
  return std::next(nodes.begin(), process * std::ssize(nodes) / processes)->second;
}

void bind_to(std::span<const int> cores) {
  if (cores.empty() || cores.back() >= CPU_SETSIZE) return;
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int core : cores) CPU_SET(core, &set);
  ::sched_setaffinity(0, sizeof set, &set);
}

}  // namespace understudy::engine
