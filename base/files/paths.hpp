// Resolves the paths that a user passes, and detects changes to files.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <string>
#include "base/files/descriptor.hpp"

namespace understudy::engine {

/// Whether the path is `s3://bucket/key`. Such a path may be extended with `/` and split with
/// `parent_path` and `filename`, but must never be normalised or made absolute.
inline bool is_url(const std::filesystem::path& path) { return path.native().starts_with("s3://"); }

/// Where writing to a path leads.
struct Destination {
  /// Absolute, with every symbolic link resolved, even one whose target does not exist yet.
  std::filesystem::path path;
  /// Set for a name of an open descriptor, such as /dev/stdout. Opening that name again would lose
  /// the position in a file to which the shell has redirected it.
  std::optional<int> descriptor;
};

/// An empty path and "-" lead to standard output, and a URL to itself. Throws std::system_error.
Destination follow(const std::filesystem::path& path);

/// Whether writing to `a` would change the regular file `b`, which need not exist yet.
bool same_regular_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Makes an NFS client revalidate the file and its folder. Otherwise it answers `stat` from its
/// cache for up to a minute, whatever other hosts have done.
void refresh_status(const std::filesystem::path& path);

/// A file's size, mtime and ctime, or "absent". It includes ctime since programs can reset mtime.
std::string stamp_of(const std::string& path);
std::string stamp_of(const struct stat& status);
/// The same, after `refresh_status`.
std::string fresh_stamp_of(const std::string& path);

/// A unique id of the working folder, which survives renaming or moving it within its file system.
/// Empty if the file system records no creation time, since inode numbers alone are reused.
std::string working_folder_id();
bool is_working_folder(const std::string& id);

}  // namespace understudy::engine
