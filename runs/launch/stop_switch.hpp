// Carries requests to stop from any thread, though not from a signal handler, to one run.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>

#include "base/seconds.hpp"

namespace understudy::engine {

class StopSwitch {
 public:
  /// While it lives, it passes each request on to `target.stop()` or `target.abort()`, including
  /// one that came earlier.
  class Connection {
   public:
    template <class Target>
    Connection(StopSwitch& from, Target& target) : from_(from) {
      from.connect([&target](bool aborts) { aborts ? target.abort() : target.stop(); });
    }
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() { from_.connect(nullptr); }

   private:
    StopSwitch& from_;
  };

  /// A user's request. The first one stops the run at a checkpoint, and the second aborts it.
  void request() {
    const std::scoped_lock lock(mutex_);
    set(level_ == Level::kNone ? Level::kStop : Level::kAbort);
  }
  /// Like `request`, but it may be only this host that must go, as when it is preempted.
  void request_to_leave() {
    leaves_ = true;
    request();
  }
  void abort() {
    const std::scoped_lock lock(mutex_);
    set(Level::kAbort);
  }
  bool requested() const {
    const std::scoped_lock lock(mutex_);
    return level_ != Level::kNone;
  }
  bool leaves() const { return leaves_; }
  /// Whether a run that was asked to stop should no longer wait for a store that is down.
  bool is_overdue(std::optional<Seconds> grace) const {
    constexpr Seconds kAfterAbort{3};
    constexpr double kShareOfGrace = 0.85;
    const std::scoped_lock lock(mutex_);
    return (aborted_ && aborted_->seconds() > kAfterAbort.count()) ||
           (requested_ && grace && requested_->seconds() > kShareOfGrace * grace->count());
  }

 private:
  enum class Level { kNone, kStop, kAbort };

  void set(Level level) {
    level_ = level;
    if (level != Level::kNone && !requested_) requested_.emplace();
    if (level == Level::kAbort && !aborted_) aborted_.emplace();
    if (target_ && level != Level::kNone) target_(level == Level::kAbort);
  }
  void connect(std::function<void(bool aborts)> target) {
    const std::scoped_lock lock(mutex_);
    target_ = std::move(target);
    set(level_);
  }

  mutable std::mutex mutex_;
  Level level_ = Level::kNone;
  std::optional<Stopwatch> requested_, aborted_;
  std::atomic<bool> leaves_ = false;
  std::function<void(bool aborts)> target_;
};

}  // namespace understudy::engine
