// Carries requests to stop from any thread, though not from a signal handler, to one run.
#pragma once

#include <functional>
#include <mutex>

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
  void abort() {
    const std::scoped_lock lock(mutex_);
    set(Level::kAbort);
  }
  bool requested() const {
    const std::scoped_lock lock(mutex_);
    return level_ != Level::kNone;
  }

 private:
  enum class Level { kNone, kStop, kAbort };

  void set(Level level) {
    level_ = level;
    if (target_ && level != Level::kNone) target_(level == Level::kAbort);
  }
  void connect(std::function<void(bool aborts)> target) {
    const std::scoped_lock lock(mutex_);
    target_ = std::move(target);
    set(level_);
  }

  mutable std::mutex mutex_;
  Level level_ = Level::kNone;
  std::function<void(bool aborts)> target_;
};

}  // namespace understudy::engine
