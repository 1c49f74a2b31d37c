// Passes events from other threads to an attempt's job thread, and wakes it for them.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "actors/protocol/worker_protocol.hpp"
#include "actors/runtime/doorbell.hpp"

namespace understudy::engine {

/// Unwinds the job of an attempt that has ended. It is no std::exception, so that jobs let it pass.
struct Cancelled {};

class ProtocolInbox {
 public:
  using Event = std::function<void(WorkerProtocol&)>;

  void post(Event event) {
    {
      const std::scoped_lock lock(mutex_);
      if (closed_) return;
      events_.push_back(std::move(event));
    }
    signal();
  }

  /// Drops all events from now on, and makes `deliver` throw `Cancelled`.
  void close() {
    {
      const std::scoped_lock lock(mutex_);
      closed_ = true;
      events_.clear();
    }
    signal();
  }

  /// Wakes the job's thread.
  void signal() {
    signalled_ = true;
    if (Doorbell* bell = bell_) bell->ring();
  }

  // Only the job's thread calls the rest.

  void deliver(WorkerProtocol& protocol) {
    if (!signalled_) return;
    std::vector<Event> events;
    {
      const std::scoped_lock lock(mutex_);
      if (closed_) throw Cancelled{};
      signalled_ = false;
      events.swap(events_);
    }
    for (const Event& event : events) event(protocol);
  }

  /// Until it is called with null, an event rings this bell.
  void wake_through(Doorbell* bell) { bell_ = bell; }

 private:
  std::mutex mutex_;
  std::vector<Event> events_;
  bool closed_ = false;
  std::atomic<bool> signalled_ = false;
  std::atomic<Doorbell*> bell_ = nullptr;
};

}  // namespace understudy::engine
