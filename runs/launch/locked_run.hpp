// The third step of a launch: taking the run directory, and deciding whether to resume from it.
#pragma once

#include "runs/directory/default_folder.hpp"
#include "runs/directory/log_folder.hpp"
#include "runs/directory/stored_run.hpp"
#include "runs/inputs/staged_inputs.hpp"
#include "runs/launch/launch_context.hpp"
#include "runs/launch/worker_layout.hpp"
#include "runs/output/snapshot_owner.hpp"

namespace understudy::engine {

/// Construction copies the pipes and calls the job's `before_run`, which completes `resolved.job`.
/// It changes nothing that an earlier launch has stored. The arguments outlive this object.
class LockedRun {
 public:
  LockedRun(const LaunchContext& context, ResolvedRequest& resolved, const CommandKeys& keys);

  /// The last step of a launch: removes what is not needed to resume, replay or extend the run, and
  /// notes in `end` what is kept. `has_failure_records` is whether the run has stored anything.
  void clean_up(RunEnd& end, bool has_failure_records, EventStream& events);

  std::unique_ptr<FolderLock> lock;
  std::optional<LeaseListener> lease_listener;
  std::unique_ptr<LogFolder> logs;  ///< Null if they are in the run directory.
  StagedInputs staged;
  const PreRunResult pre_run;
  const PlannedLaunch planned;
  UnfinishedRuns unfinished;
  StoredRun stored;
  TreeOptions options;
  const SnapshotOwner snapshot_owner;

 private:
  const FolderLock& enter_unfinished_run(const LaunchContext& context);
  bool worth_keeping(const RunEnd& end, bool has_failure_records) const;
};

}  // namespace understudy::engine
