// The lock that keeps two live runs out of one run directory.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/files/descriptor.hpp"
#include "base/files/file_system.hpp"

namespace understudy::engine {

/// It is released when its process ends, and child processes do not inherit it. The lock of a
/// cluster's root also ends when its lease lapses.
class FolderLock {
 public:
  /// Makes the folder if need be. Throws InputError if it cannot, or if a live run holds it.
  static std::unique_ptr<FolderLock> take(FileSystem& files, const std::filesystem::path& folder);

  /// Takes a folder that was made for a lock, or returns null if a live run holds it. Throws
  /// std::system_error.
  static std::unique_ptr<FolderLock> try_to_take(FileSystem& files,
                                                 const std::filesystem::path& folder);

  /// Takes a folder for `key` in `parent` that no live run holds: one that an earlier run has left,
  /// if it `is_vacant`, or else a new one. Throws InputError.
  static std::unique_ptr<FolderLock> take_slot(
      FileSystem& files, const std::filesystem::path& parent, const std::string& key,
      const std::function<bool(const std::filesystem::path&)>& is_vacant = {});

  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  /// Also removes the folders that were made for the lock, if they are empty.
  ~FolderLock();

  /// Absolute, with no symbolic link in it.
  const std::filesystem::path& folder() const { return folder_; }

 private:
  FolderLock(FileSystem& files, const std::filesystem::path& folder);

  /// Returns the live run that holds the folder, or nothing if this object now does.
  std::optional<std::string> acquire();

  FileSystem& files_;
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> made_;  ///< Deepest first.
  Descriptor file_;
};

}  // namespace understudy::engine
