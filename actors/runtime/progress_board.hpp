// An attempt's progress, which its job's thread writes and its actor samples.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine {

class ProgressBoard {
 public:
  template <class Change>
  void update(const Change& change) {
    const std::scoped_lock lock(mutex_);
    change(progress_);
    changed_.store(true, std::memory_order_relaxed);
  }

  /// Whether a sample was taken since the last call. Figures that are slow to gather are brought up
  /// to date only then.
  bool take_demand() {
    return demanded_.load(std::memory_order_relaxed) && demanded_.exchange(false);
  }

  Progress sample() {
    const std::scoped_lock lock(mutex_);
    changed_ = false;
    ++progress_.serial;
    return progress_;
  }

  std::optional<Progress> sample_if_changed() {
    demanded_ = true;
    if (!changed_) return std::nullopt;
    return sample();
  }

 private:
  std::mutex mutex_;
  Progress progress_;
  std::atomic<bool> changed_ = false;
  std::atomic<bool> demanded_ = true;
};

}  // namespace understudy::engine
