// Chooses the run directory when there is no --run-dir, and finds the command's unfinished runs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runs/directory/folder_lock.hpp"
#include "runs/directory/resumption.hpp"

namespace understudy::engine {

/// Takes the directory that the request names, or else a default one for its command that holds no
/// checkpoint, with its lease if that is needed. Throws InputError or FolderInUse.
std::unique_ptr<FolderLock> lock_run_folder(FileSystem& files, const RunRequest& request,
                                            const CommandKeys& keys);

/// The runs of a launch's command that have left checkpoints in default directories.
struct UnfinishedRuns {
  /// The run that has progressed furthest, among those that match the launch exactly.
  std::unique_ptr<FolderLock> to_resume;
  /// With --fresh, all of them.
  std::vector<std::unique_ptr<FolderLock>> to_discard;
  /// For each other one: why it is not resumed, and how it can be.
  std::vector<std::string> warnings;
};

/// Skips live runs, and changes nothing but the lease of the run to resume. Throws FolderInUse if a
/// node has taken over a cluster run of this command.
UnfinishedRuns find_unfinished_runs(FileSystem& files, const PlannedLaunch& launch);

}  // namespace understudy::engine
