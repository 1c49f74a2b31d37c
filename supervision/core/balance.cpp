#include "supervision/core/balance.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace understudy::engine {

std::vector<std::uint32_t> apportion(std::uint32_t processes, const std::vector<Host>& hosts,
                                     std::vector<std::uint32_t> holds, std::uint32_t most) {
  const auto cost_at = [&](std::size_t at) {
    const bool full = holds[at] >= most;
    return std::tuple(full, (holds[at] + 1.0) / hosts[at].capacity,
                      holds[at] >= hosts[at].processes, holds[at]);
  };
  std::vector<std::uint32_t> taken(hosts.size());
  for (; processes > 0; --processes) {
    std::size_t best = 0;
    for (std::size_t at = 1; at < hosts.size(); ++at) {
      if (cost_at(at) < cost_at(best)) best = at;
    }
    ++holds[best];
    ++taken[best];
  }
  return taken;
}

// The hosts that have processes keep their order. Each of the others goes into the first gap in
// which it brings the next of those hosts nearer to its present range.
Layout share_out(std::uint32_t processes, std::vector<Host> hosts, std::uint32_t most) {
  std::ranges::stable_sort(
      hosts, {}, [](const Host& host) { return std::pair(host.processes == 0, host.middle); });
  const std::vector<std::uint32_t> counts =
      apportion(processes, hosts, std::vector<std::uint32_t>(hosts.size()), most);
  Layout layout;
  const auto append = [&](std::size_t at) {
    layout.insert(layout.end(), counts[at], hosts[at].node);
  };
  const auto busy = static_cast<std::size_t>(
      std::ranges::count_if(hosts, [](const Host& host) { return host.processes > 0; }));
  std::size_t idle = busy;
  for (std::size_t at = 0; at < busy; ++at) {
    const auto distance_after = [&](std::uint32_t inserted) {
      return std::abs(static_cast<double>(layout.size()) + inserted + counts[at] / 2.0 -
                      hosts[at].middle);
    };
    while (idle < hosts.size() &&
           (counts[idle] == 0 || distance_after(counts[idle]) < distance_after(0))) {
      append(idle++);
    }
    append(at);
  }
  while (idle < hosts.size()) append(idle++);
  return layout;
}

}  // namespace understudy::engine
