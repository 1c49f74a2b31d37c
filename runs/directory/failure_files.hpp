// Writes a human-readable file for each failed attempt, on a background thread.
#pragma once

#include <cstdint>
#include <optional>

#include "base/error.hpp"
#include "base/task_thread.hpp"
#include "persistence/run_store.hpp"
#include "supervision/core/events.hpp"

namespace understudy::engine {

class FailureFiles {
 public:
  /// Only the newest files are kept, counting those from earlier launches of the run.
  static constexpr std::size_t kMaxFiles = 100;

  FailureFiles(RunStore store, Epoch epoch) : store_(std::move(store)), epoch_(epoch) {}

  void add(event::WorkerFailed failed);

  /// Waits for all writes. Returns an error if any failed.
  std::optional<Error> finish();

 private:
  void write(const event::WorkerFailed& failed);

  RunStore store_;
  Epoch epoch_;
  std::uint64_t written_ = 0;
  std::optional<Error> problem_;
  TaskThread thread_;
};

}  // namespace understudy::engine
