// Tells a root that has taken over whether it sees the same folders as the first root. Another host
// may well have a folder of its own at the same path, so the first root leaves a mark in each.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "runs/cluster/lease_files.hpp"

namespace understudy::engine {

/// Leaves a hidden file beside each of the files, wherever that is possible, and notes it in `run`.
void mark_folders(std::span<const std::filesystem::path> files, RunSummary& run);
/// Removes those that this host can see.
void unmark_folders(const RunSummary& run);

bool is_marked(const std::filesystem::path& file, std::uint64_t launch);

}  // namespace understudy::engine
