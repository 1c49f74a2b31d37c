// The results of the recorded calls since the last checkpoint, which a restarted worker gets back.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "messages/protocol/records.hpp"

namespace understudy::engine {

class RecordedHistory {
 public:
  explicit RecordedHistory(std::size_t workers) : by_worker_(workers) {}

  /// A round's first results stay.
  void add(WorkerId worker, Round round, const std::vector<std::string>& results) {
    if (!results.empty() && by_worker_[worker.value].emplace(round, results).second) {
      memory_bytes_ += memory_of(results);
    }
  }

  void drop_before(Round round) {
    for (RecordedCalls& calls : by_worker_) {
      for (; !calls.empty() && calls.begin()->first < round; calls.erase(calls.begin())) {
        memory_bytes_ -= memory_of(calls.begin()->second);
      }
    }
  }

  const RecordedCalls& of(WorkerId worker) const { return by_worker_[worker.value]; }

  /// The approximate size of this object.
  std::uint64_t memory_bytes() const { return memory_bytes_; }

 private:
  static std::uint64_t memory_of(const std::vector<std::string>& results) {
    constexpr std::uint64_t kMapNodeBytes = 80;
    std::uint64_t bytes = kMapNodeBytes;
    for (const std::string& result : results) bytes += sizeof(std::string) + result.size();
    return bytes;
  }

  std::vector<RecordedCalls> by_worker_;
  std::uint64_t memory_bytes_ = 0;
};

}  // namespace understudy::engine
