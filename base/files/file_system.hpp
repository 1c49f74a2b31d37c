// The interface for all I/O on a run's own files, so that tests and injected faults can fail any
// call. Every failure is a std::system_error whose message names the call and the path.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <system_error>
#include <vector>

namespace understudy::engine {

class File {
 public:
  virtual ~File() = default;

  virtual std::uint64_t size() = 0;
  /// Fills `bytes`, or as much of it as the file holds, and returns that count.
  virtual std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) = 0;
  /// Writes all of `pieces`, one after the other.
  virtual void write(std::uint64_t offset, std::span<const std::span<const std::byte>> pieces) = 0;
  virtual void sync() = 0;
  /// Must be the last call. If the file was not synced, NFS may report a full disk only here.
  virtual void close() = 0;
};

/// Thread-safe.
class FileSystem {
 public:
  using Path = std::filesystem::path;

  enum class Mode : std::uint8_t {
    kRead,
    kCreate,     ///< A new, empty file; fails if the name is taken.
    kOverwrite,  ///< An existing file, with its bytes left in place.
  };

  virtual ~FileSystem() = default;

  virtual std::unique_ptr<File> open(const Path& file, Mode mode) = 0;
  /// The names in a folder, sorted; none if it does not exist.
  virtual std::vector<std::string> list(const Path& folder) = 0;
  /// Creates the folder and any missing parents, private to this user. The parents' directory
  /// entries are made durable.
  virtual void make_folder(const Path& folder) = 0;
  /// Makes the folder's list of names durable.
  virtual void sync_folder(const Path& folder) = 0;
  /// Creates a hard link, or renames the file where there are no hard links. Fails with EEXIST if
  /// `to` exists.
  virtual void link(const Path& from, const Path& to) = 0;
  virtual void rename(const Path& from, const Path& to) = 0;
  /// Removes a file or an empty folder, if it exists.
  virtual void remove(const Path& path) = 0;
};

FileSystem& real_file_system();

/// The real file system without fsync, for runs that need not survive a power failure.
FileSystem& unsynced_file_system();

/// For tidying up, where an error only leaves a file behind. Returns whether `action` succeeded.
template <class Action>
bool best_effort(Action action) {
  try {
    action();
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace understudy::engine
