#pragma once

#include <functional>
#include <future>
#include <thread>
#include <utility>

#include "supervision/options.hpp"

namespace understudy::engine {

/// Runs `task`, which may never return, on a thread of its own. Returns whether it ended within
/// `patience`; if not, the thread is left behind.
inline bool run_with_deadline(Seconds patience, std::function<void()> task) {
  std::promise<void> done;
  const std::future<void> ended = done.get_future();
  std::thread thread([done = std::move(done), task = std::move(task)]() mutable {
    std::exchange(task, nullptr)();
    done.set_value();
  });
  const bool in_time = ended.wait_for(patience) == std::future_status::ready;
  in_time ? thread.join() : thread.detach();
  return in_time;
}

}  // namespace understudy::engine
