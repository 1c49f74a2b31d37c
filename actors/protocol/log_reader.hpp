// Reads one worker's log, from memory or from the segments that have left it.
#pragma once

#include <optional>
#include <vector>

#include "actors/protocol/log_memory.hpp"
#include "messages/protocol/segment_store.hpp"

namespace understudy::engine {

/// It is fastest when the rounds rise. What the caller has `pinned` is read in place, and anything
/// else is copied, since its segment may be reused at any moment.
class LogReader {
 public:
  enum class Found : std::uint8_t { kYes, kNotYet, kGone };

  LogReader(LogMemory& memory, SegmentStore& store, WorkerId worker, Epoch epoch)
      : memory_(&memory), store_(&store), worker_(worker), epoch_(epoch) {}

  Found find(Round round, bool pinned);

  /// The one that was found. It is valid until the next `find`.
  Record record() const { return record_; }

  /// Nothing if it is gone.
  std::optional<Payload> batch(const BatchEntry& entry, bool pinned);

  /// Appends the batches that the found record has for `receiver`. Returns false if one is gone.
  bool read_batches(WorkerId receiver, bool pinned, Batches& batches);

  /// Of the found record. Nothing if a batch is gone.
  std::optional<std::uint64_t> digest();

 private:
  struct Cursor {
    std::span<std::byte> segment;
    Slot* slot = nullptr;  ///< Null if the segment was read from the store.
    std::uint64_t serial = 0;
    Round round;
    std::size_t offset = kCacheLine;
    std::uint32_t size = 0;  ///< Of the record there, if known, which saves reading it again.
  };

  const LogHead& head() const { return memory_->heads[worker_.value]; }
  Found seek(Round round);
  bool take(std::byte* record, std::uint32_t size, bool pinned);
  std::optional<Payload> read_stored(std::uint64_t serial, Round round);

  LogMemory* memory_;
  SegmentStore* store_;
  WorkerId worker_;
  Epoch epoch_;
  std::optional<Cursor> cursor_;
  Record record_;
  Payload copy_;
  std::vector<SegmentName> listed_;
  Payload stored_records_;
  Payload stored_batches_;
  std::uint64_t stored_serial_ = 0;
};

}  // namespace understudy::engine
