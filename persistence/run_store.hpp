// Where a run keeps its files, and how reading them can fail.
#pragma once

#include <filesystem>
#include <stdexcept>

#include "base/files/file_system.hpp"
#include "messages/protocol/ids.hpp"
#include "storage/url.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

inline constexpr const char* kJobFoldersName = "understudy-folders";

/// A run directory. It may hold a user's files too, so only the run's own files are ever removed.
struct RunStore {
  FileSystem* files = nullptr;
  std::filesystem::path folder;
  RunId run;
  std::filesystem::path log_folder;  ///< On this host's own disk; empty if there is none.

  std::filesystem::path notes() const { return folder / "logs"; }
  std::filesystem::path logs() const { return log_folder.empty() ? notes() : log_folder; }
  std::filesystem::path checkpoints() const { return folder / "checkpoints"; }
  std::filesystem::path manifests() const { return folder / "manifests"; }
  std::filesystem::path parts() const { return folder / "parts"; }
  std::filesystem::path failures() const { return folder / "failures"; }
  /// Everything in it belongs to the run.
  std::filesystem::path job_folders() const { return on_disk() / kJobFoldersName; }
  /// For files that are opened by path. It is the run directory, unless that is in a bucket.
  const std::filesystem::path& on_disk() const {
    return is_url(folder) && !log_folder.empty() ? log_folder : folder;
  }
};

/// Durably makes the run directory and its sub-folders. Throws std::system_error.
void make_run_folders(const RunStore& store);

/// Removes all logs, load notes and what was kept for `replay`. Throws std::system_error.
void remove_logs(const RunStore& store);

/// Removes the manifests, then checkpoints, logs and load notes, then each sub-folder that is
/// empty. Parts and records of failures are for their writers to remove. Throws std::system_error.
void remove_run_files(const RunStore& store);

/// A stored file is missing, cut short, changed or of another run. Says which and how.
class DamagedFile : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A stored file is intact, but in a format version that this build does not know.
class NewerFormat : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace understudy::engine
