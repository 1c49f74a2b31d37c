// A run directory that this process holds: what it resumes from, and what is left at the end.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "persistence/manifest.hpp"
#include "runs/event_stream.hpp"
#include "runs/folder_lock.hpp"
#include "runs/identity.hpp"

namespace understudy::engine {

/// Takes the directory that the request names, or else one for its command. Throws InputError if it
/// is in use.
std::unique_ptr<FolderLock> lock_run_folder(FileSystem& files, const RunRequest& request,
                                            const JobDescription& job,
                                            const std::filesystem::path& output);

/// Removes all that the run `id` has made in a locked directory, or that any has if `id` is empty.
/// Throws std::system_error or NewerFormat.
void remove_stored_run(const FolderLock& lock, const std::string& id);

/// What users know a run by.
std::string id_of(RunId run);

class StoredRun {
 public:
  /// Finds out whether the run in the locked directory is to be resumed; `new_workers` is the
  /// worker count if not. It changes nothing that is stored. Throws InputError if the directory
  /// holds a run that is neither this one nor to be given up.
  StoredRun(FileSystem& files, const RunRequest& request, const JobDescription& job,
            std::map<std::string, std::string> declared, const FolderLock& lock,
            std::uint32_t new_workers, EventStream& events);

  /// Clears away what will not be used, and returns an epoch that is durably this root's.
  Epoch claim();

  /// Durably records the checkpoints that count. Throws as `ManifestChain::commit` does.
  void commit(const std::vector<Checkpoint>& checkpoints);

  /// Each returns what went wrong, if anything did.
  std::optional<std::string> remove_parts() const;
  std::optional<std::string> remove_all() const;

  const std::filesystem::path& folder() const { return lock_->folder(); }
  const RunStore& store() const { return store_; }
  std::uint32_t workers() const { return manifest_.workers; }
  const std::vector<Checkpoint>& checkpoints() const { return manifest_.checkpoints; }
  /// The superstep of the newest checkpoint.
  std::optional<std::uint64_t> checkpoint() const;

 private:
  void find_earlier_run(const RunRequest& request, const JobDescription& job, EventStream& events);

  bool recovers_;                 ///< Whether there are manifests: not with --recovery off.
  bool repeats_earlier_ = false;  ///< The directory holds a start of this very run.
  const FolderLock* lock_;
  RunStore store_;
  Manifest manifest_;
  std::optional<ManifestChain> chain_;
};

}  // namespace understudy::engine
