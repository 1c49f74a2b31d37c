// The releases and digests since the last checkpoint, which a restarted worker replays.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/protocol.hpp"

namespace understudy::engine {

class History {
 public:
  struct Entry {
    Cue cue;
    std::vector<BatchCounts> expected;                  ///< By receiver.
    std::vector<std::optional<std::uint64_t>> digests;  ///< By worker.
    std::uint64_t logged_bytes = 0;                     ///< The most of any worker.
    std::map<WorkerId, std::vector<std::string>> recorded;
  };

  /// Begins the next round.
  void push(Cue cue, std::vector<BatchCounts> expected);
  void record(WorkerId worker, const Arrival& arrival);
  void drop_before(Round round);
  void clear() { *this = History(); }

  const std::deque<Entry>& entries() const { return entries_; }
  const Cue& first() const { return entries_.front().cue; }
  const Cue& current() const { return entries_.back().cue; }

  /// At least what any one worker's log holds of these rounds.
  std::uint64_t logged_bytes() const { return logged_bytes_; }
  /// About what this object takes.
  std::uint64_t memory_bytes() const { return memory_bytes_; }

 private:
  std::deque<Entry> entries_;
  std::uint64_t logged_bytes_ = 0;
  std::uint64_t memory_bytes_ = 0;
};

}  // namespace understudy::engine
