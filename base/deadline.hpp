// Helpers for waiting, with a time limit, for work that may hang.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

#include "base/seconds.hpp"

namespace understudy::engine {

/// CAF's shutdown can hang, and so can a job.
inline constexpr Seconds kTimeToShutDown{2};

/// Returns a callback that sets `future`. The callback may outlive the future.
template <class Value>
auto fulfilling(std::future<Value>& future) {
  auto promise = std::make_shared<std::promise<Value>>();
  future = promise->get_future();
  return [promise](auto... value) { promise->set_value(std::move(value)...); };
}

/// Runs `task`, which may never return, on a thread of its own. Returns whether it ended within
/// `max_wait`; if not, the thread is left behind.
inline bool run_with_deadline(Seconds max_wait, std::function<void()> task) {
  std::promise<void> done;
  const std::future<void> ended = done.get_future();
  std::thread thread;
  try {
    thread = std::thread([done = std::move(done), task = std::move(task)]() mutable {
      std::exchange(task, nullptr)();
      done.set_value();
    });
  } catch (const std::system_error&) {
    // Destructors call this, also when the run has failed for lack of threads.
    return false;
  }
  const bool in_time = ended.wait_for(max_wait) == std::future_status::ready;
  in_time ? thread.join() : thread.detach();
  return in_time;
}

}  // namespace understudy::engine
