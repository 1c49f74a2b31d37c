// Waiting for what may never end.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

#include "messages/seconds.hpp"

namespace understudy::engine {

/// CAF's shutdown can hang, and so can a job.
inline constexpr Seconds kTimeToShutDown{2};

/// A callback that may outlive the future that it fulfils.
template <class Value>
auto fulfilling(std::future<Value>& future) {
  auto promise = std::make_shared<std::promise<Value>>();
  future = promise->get_future();
  return [promise](auto... value) { promise->set_value(std::move(value)...); };
}

/// Runs `task`, which may never return, on a thread of its own. Returns whether it ended within
/// `patience`; if not, the thread is left behind.
inline bool run_with_deadline(Seconds patience, std::function<void()> task) {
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
  const bool in_time = ended.wait_for(patience) == std::future_status::ready;
  in_time ? thread.join() : thread.detach();
  return in_time;
}

}  // namespace understudy::engine
