// The fourth step of a launch: running the job under a supervision tree.
#pragma once

#include <atomic>

#include "base/files/mapped_file.hpp"
#include "runs/cluster/cluster_root.hpp"
#include "runs/directory/failure_files.hpp"
#include "runs/launch/locked_run.hpp"
#include "supervision/tree/tree.hpp"

namespace understudy::engine {

class Execution {
 public:
  /// In a cluster it begins to listen. It throws before the run directory is changed.
  Execution(const LaunchContext& context, ResolvedRequest& resolved, LockedRun& run);

  /// Claims the run directory, runs the job, and returns its outcome. After a success, the nodes of
  /// a cluster wait until `finish` tells them whether the output was published.
  Outcome run();
  /// Ends all processes, and adds to `end` what only the execution knows.
  void finish(RunEnd& end);

  // For the `StopSwitch`, while `run` lasts.
  void stop();
  void abort() { tree_->abort(); }

  /// Whether this launch has computed the whole result, on one kind of device.
  bool is_cacheable() const { return cacheable_; }
  bool has_failure_records() const { return failures_.has_value(); }

 private:
  TreePlan start();
  RunStore plain_store() const;
  std::vector<Event> publish_snapshot(const Snapshot& snapshot);
  void observe(const Event& event);
  bool on_mapping_fault(const std::string& file);
  void open_lease(TreePlan& plan);
  void end_lease(RunEnd& end);
  bool has_lost_lease() const { return lease_ != nullptr && lease_->is_lost(); }
  bool hands_over() const;

  const LaunchContext& context_;
  ResolvedRequest& resolved_;
  LockedRun& run_;
  Lease* lease_ = run_.lock->lease();
  std::optional<ClusterRoot> cluster_root_;
  std::optional<FailureFiles> failures_;
  std::optional<InputHasher> hasher_;
  bool cacheable_ = !run_.stored.checkpoint();
  bool claimed_snapshots_ = false;
  std::uint64_t supersteps_ = 0;
  std::uint64_t attempts_ = 0;
  std::optional<WorkerId> last_failed_;
  bool replayable_ = false;
  std::shared_ptr<HostLog> log_;
  std::optional<ReplayPoint> replay_point_;  ///< What `replay` needs, once the run has failed.
  std::atomic<const std::string*> shrunk_input_ = nullptr;
  std::optional<MappedFile::FaultListener> fault_listener_;
  std::optional<Tree> tree_;
};

}  // namespace understudy::engine
