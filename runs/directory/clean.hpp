// Removing what unfinished runs have left.
#pragma once

#include <cstdint>
#include <vector>

#include "runs/registry/registry.hpp"

namespace understudy::engine {

/// Removes the run's own files from its directory, and its drafts from beside its outputs. Returns
/// the bytes that are freed. Throws InputError if a live run has the directory, or
/// std::system_error.
std::uint64_t clean_run(const RunEntry& run);

/// Removes the run's entry and its record folder. Throws DatabaseError or std::system_error.
void forget_run(const RunEntry& run);

/// The default run directories that none of `runs` names, each as an entry with no id.
std::vector<RunEntry> stray_runs(const std::vector<RunEntry>& runs);

}  // namespace understudy::engine
