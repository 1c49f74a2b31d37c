// Writes the mailbox log of one attempt, in segment files.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "persistence/frame_writer.hpp"

namespace understudy::engine {

class LogWriter {
 public:
  /// A segment takes no further mailbox once it is this large.
  static constexpr std::uint64_t kSegmentBytes = std::uint64_t{4} << 20U;

  /// `owner` gives the worker, epoch and attempt.
  LogWriter(RunStore store, StoredName owner) : store_(std::move(store)), owner_(owner) {}

  std::uint64_t append(Round round, const Mailbox& mailbox);
  /// Keeps the segments that end before `round` for reuse, and removes spares that went unused.
  void trim(Round round);

 private:
  struct Segment {
    StoredName name;
    Round last;
  };

  FrameWriter& start_segment(Round round);
  std::unique_ptr<File> recycle_as(const StoredName& name);
  std::filesystem::path path(const StoredName& name) const { return store_.logs() / name.text(); }

  RunStore store_;
  StoredName owner_;
  std::deque<Segment> live_;
  std::optional<FrameWriter> writer_;  ///< Of the last live segment.
  /// Overwriting a file's pages costs far less than getting new ones.
  std::vector<StoredName> spare_;
};

}  // namespace understudy::engine
