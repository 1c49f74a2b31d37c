// Chooses a run's numbers of workers, processes and threads.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "messages/protocol/ids.hpp"
#include "runs/launch/request.hpp"

namespace understudy::engine {

/// The most worker processes that a run starts on one host.
inline constexpr std::uint32_t kMaxProcesses = 256;

/// The processors that this process may use, within its affinity and its cgroups' quotas. `root` is
/// the folder that holds proc/ and sys/.
std::uint32_t usable_cores(const std::filesystem::path& root = "/");

/// The worker count of a new run. `input_bytes` is nothing for a job without inputs.
std::uint32_t choose_workers(const RunRequest& request, std::optional<std::uint64_t> input_bytes,
                             std::uint32_t cores, std::size_t gpus = 0);

/// How many of `workers` may be dropped: always fewer than all.
std::uint32_t tolerated_workers(const RunRequest& request, std::uint32_t workers);

/// The request's options, completed. Throws InputError if its injected faults do not fit them.
TreeOptions lay_out(const RunRequest& request, std::uint32_t workers, std::uint32_t cores,
                    const std::vector<int>& gpus = {});

}  // namespace understudy::engine
