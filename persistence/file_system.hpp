// The one seam through which a run's own files are read and written, so that tests and drills can
// fail any call. Every failure is a std::system_error whose message names the call and the path.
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
  /// The last call, for a file that is not synced: NFS may tell of a full disk only now.
  virtual void close() = 0;
};

/// Any thread may call it.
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
  /// Makes the folder and those above it, for this user alone, unless they exist. The names of
  /// those above it are made durable.
  virtual void make_folder(const Path& folder) = 0;
  /// Makes the folder's list of names durable.
  virtual void sync_folder(const Path& folder) = 0;
  /// Gives a file a second name; fails with EEXIST if that is taken. Where a file can have only
  /// one, it loses the first.
  virtual void link(const Path& from, const Path& to) = 0;
  virtual void rename(const Path& from, const Path& to) = 0;
  /// Removes a file or an empty folder, if it exists.
  virtual void remove(const Path& path) = 0;
};

FileSystem& real_file_system();

/// The real file system without its syncs, for runs that need not outlive a power cut.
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
