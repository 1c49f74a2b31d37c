// The names of objects in S3 and compatible stores.
#pragma once

#include <filesystem>

#include "base/files/paths.hpp"

namespace understudy::engine {

/// A name for the same place that holds in any working folder.
inline std::filesystem::path absolute_place(const std::filesystem::path& path) {
  return is_url(path) ? path : absolute(path);
}

}  // namespace understudy::engine
