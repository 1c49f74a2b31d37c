// The record of each failed attempt, as text for a person to read.
#pragma once

#include <cstdint>
#include <optional>

#include "actors/task_thread.hpp"
#include "persistence/run_store.hpp"
#include "supervision/events.hpp"

namespace understudy::engine {

/// It writes on a thread of its own.
class FailureFiles {
 public:
  /// Only the newest are kept, those of earlier starts of the run among them.
  static constexpr std::size_t kMaxFiles = 100;

  FailureFiles(RunStore store, Epoch epoch) : store_(std::move(store)), epoch_(epoch) {}

  void add(event::WorkerFailed failed);

  /// Waits until all are written. Returns why one is not, if so.
  std::optional<std::string> finish();

 private:
  void write(const event::WorkerFailed& failed);

  RunStore store_;
  Epoch epoch_;
  std::uint64_t written_ = 0;
  std::optional<std::string> trouble_;
  TaskThread thread_;
};

}  // namespace understudy::engine
