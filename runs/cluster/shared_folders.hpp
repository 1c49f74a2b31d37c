// Tells a root that has taken over whether it sees the same folders as the first root. Another host
// may well have a folder of its own at the same path, so the first root leaves a mark in each.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

namespace understudy::engine {

/// Leaves a hidden file beside each of the files, wherever that is possible.
void mark_folders(std::span<const std::filesystem::path> files, std::uint64_t launch);
void unmark_folders(std::span<const std::filesystem::path> files, std::uint64_t launch);

bool is_marked(const std::filesystem::path& file, std::uint64_t launch);

}  // namespace understudy::engine
