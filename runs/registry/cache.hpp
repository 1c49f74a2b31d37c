// The --cache option: finds an earlier run whose outputs can be reused.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runs/launch/job_description.hpp"
#include "runs/registry/registry.hpp"

namespace understudy::engine {

/// Covers everything that determines the output bytes, but not the output paths. Empty if an input
/// has no digest.
std::string cache_key(const detail::JobType& type, const JobDescription& job, std::uint32_t workers,
                      const std::string& device_model);

/// The registry key for the digest of these files. It changes when their stamp does.
std::string digest_key(const InputFiles& input);

/// Gives each input its digest: from the registry, or else by hashing it. Throws DatabaseError.
void complete_digests(JobDescription& job, const std::function<bool()>& stop_requested);

/// The newest success under the key whose outputs are all as it published them. Throws
/// DatabaseError or InputError.
/// An output in a bucket counts only if `wanted`, the paths by output, names it again.
std::optional<RunEntry> find_cached(const std::string& key,
                                    const std::map<std::string, std::string>& wanted);

/// The `RunEnd` of a run that reuses `earlier`, without the details of its files.
RunEnd end_of_cached(const RunEntry& earlier);

}  // namespace understudy::engine
