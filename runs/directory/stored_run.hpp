// A run directory that this process holds: what it resumes from, and what is left at the end.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "persistence/manifest.hpp"
#include "persistence/reclaiming_file_system.hpp"
#include "runs/directory/folder_lock.hpp"
#include "runs/directory/resumption.hpp"
#include "runs/inputs/input_hasher.hpp"
#include "runs/launch/event_stream.hpp"
#include "runs/launch/identity.hpp"

namespace understudy::engine {

/// Removes the files of the run `id` from a locked directory, or those of any run if `id` is empty.
/// Throws std::system_error or InputError.
void remove_stored_run(FolderLock& lock, const std::string& id);

/// Removes what a root that was cut off has written since its successor finished the run.
void remove_late_files(const std::filesystem::path& folder);

/// The size of the files in a run directory's own sub-folders.
std::uint64_t stored_bytes(const std::filesystem::path& folder);

/// The id that users see.
std::string id_of(RunId run);

class StoredRun {
 public:
  /// Finds out whether the run in the locked directory is to be resumed; `new_workers` is the
  /// worker count if not. It changes nothing that is stored. Throws InputError if the directory
  /// holds a run that is neither this one nor to be discarded.
  StoredRun(FileSystem& files, const PlannedLaunch& launch, const FolderLock& lock,
            std::uint32_t new_workers, EventStream& events);

  /// Removes unneeded files, and returns an epoch that is durably reserved for this root.
  Epoch claim(const JobDescription& job);

  /// The next commit records these.
  void add_digests(const Digests& digests);
  /// The superstep from which this run's snapshots were made by another build or with other
  /// parameters; `Manifest::kNoSuperstep` if none were.
  std::uint64_t stale_snapshots_from() const { return manifest_.stale_snapshots_from; }
  /// The next commit records that they have been moved away.
  void forget_stale_snapshots() { manifest_.stale_snapshots_from = Manifest::kNoSuperstep; }

  /// Durably records the committed checkpoints. Throws as `ManifestChain::commit` does.
  void commit(const std::vector<Checkpoint>& checkpoints);

  /// Each returns what went wrong, if anything did.
  std::optional<Error> remove_parts() const;
  std::optional<Error> remove_all() const;
  /// Leaves only the newest checkpoint and the job's folders.
  std::optional<Error> remove_all_but_checkpoint();

  const std::filesystem::path& folder() const { return lock_->folder(); }
  const RunStore& store() const { return store_; }
  std::uint32_t workers() const { return manifest_.workers; }
  const std::vector<Checkpoint>& checkpoints() const { return manifest_.checkpoints; }
  /// The superstep of the newest checkpoint.
  std::optional<std::uint64_t> checkpoint() const;
  /// Whether it resumes a manifest that release 1.0 wrote.
  bool is_of_release_1() const { return is_of_release_1_; }

 private:
  void find_earlier_run(const PlannedLaunch& launch, EventStream& events);
  void continue_run(const std::optional<Manifest>& stored, const PlannedLaunch& launch);
  void require_resumable(const Manifest& stored, const Differences& differences,
                         const PlannedLaunch& launch) const;

  bool recovers_;                 ///< Whether there are manifests: not with --recovery off.
  bool repeats_earlier_ = false;  ///< The directory holds a start of this very run.
  bool resumes_ = false;          ///< It keeps the stored run's id and checkpoints.
  bool is_of_release_1_ = false;
  const FolderLock* lock_;
  ReclaimingFileSystem disk_;
  RunStore store_;
  Manifest manifest_;
  std::optional<ManifestChain> chain_;
};

}  // namespace understudy::engine
