// The names of objects in S3 and compatible stores.
#pragma once

#include <filesystem>

namespace understudy::engine {

/// Whether the path is `s3://bucket/key`. Such a path may be extended with `/` and split with
/// `parent_path` and `filename`, but must never be normalised or made absolute.
inline bool is_url(const std::filesystem::path& path) { return path.native().starts_with("s3://"); }

/// A name for the same place that holds in any working folder.
inline std::filesystem::path absolute_place(const std::filesystem::path& path) {
  return is_url(path) ? path : absolute(path);
}

}  // namespace understudy::engine
