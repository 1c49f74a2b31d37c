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
#include "runs/cluster/lease.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

class FolderInUse : public InputError {
 public:
  FolderInUse(std::filesystem::path used, const std::string& holder);

  std::filesystem::path folder;
};

/// It is released when its process ends, and child processes do not inherit it. Where the holder
/// has a lease, the lock also ends when that lapses. A bucket has only the lease.
class FolderLock {
 public:
  /// Makes the folder if need be. Throws InputError if it cannot, or FolderInUse.
  static std::unique_ptr<FolderLock> take(FileSystem& files, const std::filesystem::path& folder);

  /// For a node that has won the lease, whoever has the lock. Throws InputError.
  static std::unique_ptr<FolderLock> take_over(FileSystem& files, std::shared_ptr<Lease> lease);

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

  /// A URL, or else absolute, with no symbolic link in it.
  const std::filesystem::path& folder() const { return folder_; }

  /// Call it before changing the folder. It takes the lease if the folder has one or is in a
  /// bucket, or if it is for a cluster. Throws InputError, or FolderInUse if a node has been
  /// quicker.
  void take_lease(Seconds term, bool for_cluster);
  /// Null if none was needed.
  Lease* lease() const { return lease_.get(); }

 private:
  FolderLock(FileSystem& files, const std::filesystem::path& folder);

  /// Returns the live run that holds the folder, or nothing if this object now does.
  std::optional<std::string> acquire();
  /// Whether the folder's lease has a holder that renews it. It may take a term to find out.
  bool is_leased(bool has_lock);

  FileSystem& files_;
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> made_;  ///< Deepest first.
  Descriptor file_;
  std::optional<LeaseRecord> found_lease_;
  std::shared_ptr<Lease> lease_;
};

}  // namespace understudy::engine
