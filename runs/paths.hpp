// What the paths that a user gives stand for.
#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <string>

namespace understudy::engine {

/// Where writing to a path leads.
struct Destination {
  /// Absolute, with every symbolic link followed, one to a file that is yet to be made too.
  std::filesystem::path path;
  /// Set for a name of an open descriptor, such as /dev/stdout. Opening that name again would lose
  /// the position in a file to which the shell has redirected it.
  std::optional<int> descriptor;
};

/// An empty path and "-" lead to standard output. Throws std::system_error.
Destination follow(const std::filesystem::path& path);

/// Whether writing to `a` would change the regular file `b`, which need not exist yet.
bool same_regular_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Has the client of a network file system ask its server about the file and its folder. For up to
/// a minute it would otherwise answer `stat` from memory, whatever other hosts have done.
void refresh_status(const std::filesystem::path& path);

/// A file's size and times, or "absent". The time of the last change of status is among them
/// because programs can set the other one back.
std::string stamp_of(const std::string& path);
std::string stamp_of(const struct stat& status);
/// The same, after `refresh_status`.
std::string fresh_stamp_of(const std::string& path);

/// Tells the working folder from every other one, and stays the same when it is renamed or moved
/// within its file system. It is empty if the file system does not record when a folder was made,
/// since the inode of a removed folder is used again.
std::string working_folder_id();
bool is_working_folder(const std::string& id);

/// The system's text for `errno`.
std::string last_error();

/// Throws it as a std::system_error, for a caller that says what failed.
[[noreturn]] void throw_error(int error = errno);

}  // namespace understudy::engine
