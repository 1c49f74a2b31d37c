// Finds an earlier run whose outputs a new one would only make again.
#pragma once

#include <optional>
#include <string>

#include "runs/job_description.hpp"
#include "runs/registry.hpp"

namespace understudy::engine {

/// Covers all that decides the bytes of the outputs, and not where they go.
std::string cache_key(const detail::JobType& type, const JobDescription& job, std::uint32_t workers,
                      const std::string& device_model);

/// The newest success under the key whose outputs are all as it published them. Throws
/// DatabaseError or InputError.
std::optional<RunEntry> find_cached(const std::string& key);

/// The end of a run that reuses it, but for its files.
RunEnd end_of_cached(const RunEntry& earlier);

}  // namespace understudy::engine
