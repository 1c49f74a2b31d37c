// The record of each failed attempt, as text for a person to read.
#pragma once

#include <cstdint>

#include "persistence/run_store.hpp"
#include "supervision/events.hpp"

namespace understudy::engine {

class FailureFiles {
 public:
  /// Only the newest are kept, those of earlier starts of the run among them.
  static constexpr std::size_t kMaxFiles = 100;

  FailureFiles(RunStore store, Epoch epoch) : store_(std::move(store)), epoch_(epoch) {}

  /// Throws std::system_error.
  void write(const event::WorkerFailed& failed);

 private:
  RunStore store_;
  Epoch epoch_;
  std::uint64_t written_ = 0;
};

}  // namespace understudy::engine
