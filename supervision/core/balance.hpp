// Shares a run's processes out among hosts, in proportion to their cores or GPUs.
#pragma once

#include <cstdint>
#include <vector>

#include "messages/protocol/ids.hpp"

namespace understudy::engine {

struct Host {
  NodeId node;
  std::uint32_t capacity = 1;   ///< Its cores, or its GPUs in a run that uses them.
  std::uint32_t processes = 0;  ///< How many it has now,
  double middle = 0;            ///< and the middle of their longest unbroken range.
};

/// The node of each process.
using Layout = std::vector<NodeId>;

/// Gives each host one range of the processes, so that the most processes for each core are as few
/// as possible, and then as near as possible to the range that the host has. No host gets more than
/// `most` unless all have that many. `hosts` is not empty.
Layout share_out(std::uint32_t processes, std::vector<Host> hosts, std::uint32_t most);

/// How many of `processes` further processes each host is to take. A tie goes to a host that has
/// had more than it `holds`, then to the one that holds fewer, and then to the first.
std::vector<std::uint32_t> apportion(std::uint32_t processes, const std::vector<Host>& hosts,
                                     std::vector<std::uint32_t> holds, std::uint32_t most);

}  // namespace understudy::engine
