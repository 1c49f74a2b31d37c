// A folder on one host's own disk, for its logs and for whatever else cannot be kept in a bucket.
#pragma once

#include <filesystem>
#include <memory>

#include "runs/directory/folder_lock.hpp"

namespace understudy::engine {

/// Reuses and empties a folder that an earlier run has left, since old logs are of no use.
class LogFolder {
 public:
  /// Null if there is no --scratch-dir and the run directory serves. Throws InputError.
  static std::unique_ptr<LogFolder> for_run(const std::filesystem::path& run_folder,
                                            const std::filesystem::path& scratch_folder);

  /// Throws InputError.
  explicit LogFolder(const std::filesystem::path& parent);
  LogFolder(const LogFolder&) = delete;
  LogFolder& operator=(const LogFolder&) = delete;
  ~LogFolder();

  const std::filesystem::path& path() const { return lock_->folder(); }

  /// Copies as many logs as it can into a failed run's directory, where `replay` looks for them.
  void save_to(const std::filesystem::path& run_folder) const;

 private:
  void empty() const;

  std::unique_ptr<FolderLock> lock_;
};

}  // namespace understudy::engine
