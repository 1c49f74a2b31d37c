// What the steps of a launch share: its events, its storage, and the reasons to end early.
#pragma once

#include <atomic>
#include <functional>

#include "runs/cluster/lease.hpp"
#include "runs/launch/event_stream.hpp"
#include "runs/launch/stop_switch.hpp"

namespace understudy::engine {

class Recorder;

inline constexpr const char* kTakenOver =
    "another process has taken over this run while this one was unresponsive";

struct LaunchContext {
  LaunchContext(const RunRequest& request, FileSystem& disk, EventStream& stream,
                StopSwitch& stop_switch, Recorder* run_recorder);

  /// Throws FatalError if another root has taken the run over, or std::system_error.
  void require_lease() const;

  EventStream& events;
  StopSwitch& stop;
  Recorder* recorder;
  /// It is aborted when this root loses the lease.
  mutable StopSwitch lease_loss;
  std::function<bool()> stop_requested;
  /// Whether to stop waiting for a store that is down.
  std::function<bool()> gives_up;
  /// A write that has waited for the store is repeated only if this root still has this lease.
  mutable std::atomic<Lease*> lease = nullptr;
  mutable Storage files;
};

/// While it lives, it passes what the lease shows on to the launch.
class LeaseListener {
 public:
  /// `lease` may be null.
  LeaseListener(const LaunchContext& context, Lease* lease);
  LeaseListener(const LeaseListener&) = delete;
  LeaseListener& operator=(const LeaseListener&) = delete;
  ~LeaseListener();

 private:
  const LaunchContext& context_;
};

}  // namespace understudy::engine
