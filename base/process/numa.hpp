// The cores that a process may use, and the NUMA nodes that they belong to.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace understudy::engine {

/// This thread's affinity, ascending.
std::vector<int> allowed_cores();

/// Those of `cores` that are on one NUMA node, for number `process` of `processes` that fill them
/// all. Consecutive processes share a node. It is empty if there is only one node, or if the nodes
/// cannot all get the same load. `root` is the folder that holds sys/.
std::vector<int> cores_of_own_node(std::span<const int> cores, std::uint32_t process,
                                   std::uint32_t processes,
                                   const std::filesystem::path& root = "/");

/// Restricts this thread, and those that it starts, to `cores`. The memory that they touch first is
/// then on the node of those cores. A refusal costs only speed, and is ignored.
void bind_to(std::span<const int> cores);

}  // namespace understudy::engine
