// Lets one worker at a time make a file that all workers share.
#pragma once

#include <filesystem>

#include "base/files/descriptor.hpp"

namespace understudy::engine {

/// The advice if such a file cannot be written.
inline constexpr const char* kNeedsRoom =
    "the input is unpacked there, so name a --run-dir with room";

/// The lock belongs to the descriptor, and so keeps threads apart as well as processes. Throws
/// FatalError.
Descriptor lock_for_unpacking(const std::filesystem::path& path);

}  // namespace understudy::engine
