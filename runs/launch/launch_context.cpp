#include "runs/launch/launch_context.hpp"

#include "runs/registry/recorder.hpp"

namespace understudy::engine {

LaunchContext::LaunchContext(const RunRequest& request, FileSystem& disk, EventStream& stream,
                             StopSwitch& stop_switch, Recorder* run_recorder)
    : events(stream),
      stop(stop_switch),
      recorder(run_recorder),
      stop_requested([this] { return stop.requested(); }),
      gives_up([this, grace = request.options.grace] {
        return lease_loss.requested() || stop.is_overdue(grace);
      }),
      files({.before_retry =
                 [this] {
                   if (lease != nullptr && !lease.load()->is_held()) throw_errno("", ECANCELED);
                 },
             .cancelled = gives_up},
            disk) {}

void LaunchContext::require_lease() const {
  if (lease != nullptr && !lease.load()->is_held()) throw FatalError(kTakenOver);
}

LeaseListener::LeaseListener(const LaunchContext& context, Lease* lease) : context_(context) {
  context.lease = lease;
  if (lease == nullptr) return;
  lease->set_listener({.on_lost = [&context] { context.lease_loss.abort(); },
                       .on_stop =
                           [&stop = context.stop](StopRequest request) {
                             if (request == StopRequest::kAtOnce) return stop.abort();
                             if (!stop.requested()) stop.request();
                           },
                       .status_sample =
                           [recorder = context.recorder] {
                             return recorder != nullptr ? recorder->status_sample() : "";
                           },
                       .cancelled = context.gives_up});
}

LeaseListener::~LeaseListener() {
  if (Lease* lease = context_.lease.exchange(nullptr)) lease->set_listener({});
}

}  // namespace understudy::engine
