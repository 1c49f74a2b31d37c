// The run directory of a command that names none, and the unfinished runs of that command.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runs/folder_lock.hpp"
#include "runs/resumption.hpp"

namespace understudy::engine {

/// Takes the directory that the request names, or else a default one for its command that holds no
/// checkpoint. Throws InputError if it is in use.
std::unique_ptr<FolderLock> lock_run_folder(FileSystem& files, const RunRequest& request,
                                            const JobDescription& job,
                                            const std::filesystem::path& output);

/// The runs of a launch's command that have left checkpoints in default directories.
struct UnfinishedRuns {
  /// The one that has come furthest, of those from which the launch differs in nothing.
  std::unique_ptr<FolderLock> to_resume;
  /// With --fresh, all of them.
  std::vector<std::unique_ptr<FolderLock>> to_discard;
  /// For each other one: why it is not resumed, and how it can be.
  std::vector<std::string> warnings;
};

/// It passes over runs that are live, and changes nothing.
UnfinishedRuns find_unfinished_runs(FileSystem& files, const PlannedLaunch& launch,
                                    const std::filesystem::path& output);

}  // namespace understudy::engine
