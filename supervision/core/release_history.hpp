// The releases and digests since the last checkpoint, which a restarted worker replays.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine {

class ReleaseHistory {
 public:
  struct Entry {
    RoundHeader header;
    std::vector<BatchCounts> expected;                  ///< By receiver.
    std::vector<std::optional<std::uint64_t>> digests;  ///< By worker.
    std::uint64_t logged_bytes = 0;                     ///< The most of any worker.
    std::map<WorkerId, std::vector<std::string>> recorded;
  };

  void push(RoundHeader next_round, std::vector<BatchCounts> expected);
  void record(WorkerId worker, const Arrival& arrival);
  void drop_before(Round round);
  void clear() { *this = ReleaseHistory(); }

  const std::deque<Entry>& entries() const { return entries_; }
  const RoundHeader& first() const { return entries_.front().header; }
  const RoundHeader& current() const { return entries_.back().header; }

  /// An upper bound on what any one worker's log holds of these rounds.
  std::uint64_t logged_bytes() const { return logged_bytes_; }
  /// The approximate size of this object.
  std::uint64_t memory_bytes() const { return memory_bytes_; }

 private:
  std::deque<Entry> entries_;
  std::uint64_t logged_bytes_ = 0;
  std::uint64_t memory_bytes_ = 0;
};

}  // namespace understudy::engine
