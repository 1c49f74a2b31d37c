// Finds an earlier run whose outputs a new one would only make again.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runs/job_description.hpp"
#include "runs/registry.hpp"

namespace understudy::engine {

/// Covers all that decides the bytes of the outputs, and not where they go. Empty if an input
/// has no digest.
std::string cache_key(const detail::JobType& type, const JobDescription& job, std::uint32_t workers,
                      const std::string& device_model);

/// Under which the registry has the digest of these files for as long as they keep their stamp.
std::string digest_key(const InputFiles& input);

/// Gives each input its digest: from the registry, or else by hashing it. Throws DatabaseError.
void complete_digests(JobDescription& job, const std::function<bool()>& stop_requested);

/// The newest success under the key whose outputs are all as it published them. Throws
/// DatabaseError or InputError.
std::optional<RunEntry> find_cached(const std::string& key);

/// The end of a run that reuses it, but for its files.
RunEnd end_of_cached(const RunEntry& earlier);

}  // namespace understudy::engine
