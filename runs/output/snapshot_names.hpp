// The names of an output's snapshots.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace understudy::engine {

/// Beside field.npy, the snapshot of superstep 40 is field.000040.npy.
std::filesystem::path snapshot_of(const std::filesystem::path& output, std::uint64_t superstep);

/// Whether `name`, in the folder of `output`, is its snapshot of superstep `first` or a later one.
bool is_snapshot_of(const std::filesystem::path& output, const std::string& name,
                    std::uint64_t first = 0);

}  // namespace understudy::engine
