// Appends to one worker's log, in place.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "actors/protocol/log_segments.hpp"
#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine {

/// The place in the log where a batch is written, and where its receivers will read it.
struct Room {
  std::span<std::byte> bytes;
  LogSegments::Segment* segment = nullptr;
};

struct OutgoingBatch {
  std::uint32_t to = 0;  ///< Or `BatchEntry::kEveryone`.
  std::uint32_t channel = 0;
  Room room;
};

/// What a job contributes to one round.
struct Share {
  /// How long the job reads the batches that it gets.
  enum class Use : std::uint8_t { kUntilNextRound, kUntilNextSync, kWholeSuperstep };

  Call call;
  RoundFlags flags;
  std::span<const std::byte> value;  ///< A few bytes for all who read the record.
  std::span<const int> peers;        ///< Sorted, and without this worker.
  std::span<const OutgoingBatch> batches;
  Use use = Use::kUntilNextRound;
  /// Its batches only serve to compute the next round's, so a replay can skip both rounds' work.
  bool transient = false;

  std::uint64_t digest() const;
};

class LogWriter {
 public:
  /// Continues the worker's log of this epoch after its last published record. If this host has
  /// none, it begins one at `first`.
  LogWriter(LogMemory& memory, Address self, Epoch epoch, Round first, WorkerRange readers,
            std::function<bool(WorkerId)> is_dropped);

  /// The first round that is not published.
  Round next() const { return next_; }

  Room allocate(std::size_t bytes, bool transient);
  void shrink(Room& room, std::size_t bytes);

  /// Every room is either given to `write` or discarded.
  static void discard(const Room& room);

  /// Writes the next record, which no reader sees before `publish`. `head` lacks its sizes.
  void write(RecordHead head, const Share& share);
  void publish();

  /// Whether a segment has been filled since the last call.
  bool take_growth() { return std::exchange(grown_, false); }

  LogSegments& segments() { return segments_; }
  const LogSegments& segments() const { return segments_; }

 private:
  struct Tail {
    LogSegments::Segment* segment = nullptr;
    std::size_t used = 0;
  };

  void begin_segment_of_records();
  BatchEntry enter(const OutgoingBatch& batch, std::uint32_t order) const;

  LogMemory* memory_;
  LogHead* head_;
  LogSegments segments_;
  Round next_;
  Tail records_;
  Tail batches_;
  Tail transient_;
  std::uint32_t written_size_ = 0;
  bool grown_ = false;
};

}  // namespace understudy::engine
