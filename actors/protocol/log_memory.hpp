// The layout of the memory that holds the logs of one host's workers.
//
// A worker's log is what it has published: one record for each round, and the batches that the
// records point to. Both lie in segments of a fixed size. The memory outlives the workers'
// processes and holds no lock, so a worker may die at any instruction. Only one attempt of a worker
// runs on a host at a time, and only it writes that worker's entries and segments.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <cstdint>
#include <span>

#include "actors/protocol/record.hpp"
#include "messages/protocol/ids.hpp"

namespace understudy::engine {

inline constexpr std::uint64_t kNoRound = UINT64_MAX;

/// One worker's log.
struct alignas(kCacheLine) LogHead {
  std::atomic<std::uint64_t> epoch;  ///< Set last. The rest belongs to this epoch.
  std::atomic<std::uint32_t> origin;
  std::atomic<std::uint64_t> newest_segment;  ///< The first round of the newest segment of records.
  std::atomic<std::uint32_t> newest_slot;     ///< Only a hint, of where that segment is.
  std::atomic<std::uint64_t> lost_before;     ///< Set by an injected fault.
};

/// The rounds that one worker reads in place. No segment that holds any of them is reused.
struct alignas(kCacheLine) Pins {
  std::atomic<std::uint64_t> epoch;    ///< Set last.
  std::atomic<std::uint64_t> from;     ///< This round and all later ones. It never falls.
  std::atomic<std::uint64_t> mailbox;  ///< The round that ended the last superstep,
  std::atomic<std::uint64_t> inbox;    ///< and that of the last `sync`.
};

enum class SegmentKind : std::uint8_t {
  kRecords,  ///< Its first cache line holds its first round.
  kBatches,
  kTransient,  ///< Batches that no replay needs.
};

/// The place of one segment.
struct alignas(kCacheLine) Slot {
  /// Unique on the host. It is set last, and is 0 while the slot is free. A reader of a round that
  /// it has not pinned checks it again after reading.
  std::atomic<std::uint64_t> serial;
  std::atomic<std::uint32_t> owner;  ///< The worker's number plus one. It is set once.
  std::atomic<SegmentKind> kind;
  std::atomic<std::uint64_t> epoch;
  std::atomic<std::uint64_t> first;  ///< `kNoRound` while no record points to its batches.
  std::atomic<std::uint64_t> last;   ///< `kNoRound` while records are being added to it.
  std::atomic<std::uint32_t> used;   ///< Its bytes, unless records are being added to it.
};

using WorkerSet = std::bitset<kMaxWorkers>;

/// The head of a record from another host: see `ForwardedHeads`.
struct alignas(kCacheLine) PostedHead {
  static constexpr std::size_t kMostBytes = 352;

  /// Its round plus one. It is set last, and is 0 while the rest is written.
  std::atomic<std::uint64_t> after_round;
  std::atomic<std::uint64_t> epoch;
  std::uint64_t head_bytes;
  std::uint32_t attempt;
  WorkerSet receivers;
  std::array<std::byte, kMostBytes> head;
};

struct alignas(kCacheLine) LogCounters {
  std::atomic<std::uint32_t> slots;  ///< How many have been given out.
  std::atomic<std::uint64_t> serials;
};

/// All tables start as zeros.
class LogMemory {
 public:
  virtual ~LogMemory() = default;

  /// The bytes of a slot, aligned to a cache line. Any thread may call it.
  virtual std::byte* segment(std::uint32_t slot) = 0;

  /// A hint that all of a slot is about to be written.
  virtual void expect_full(std::uint32_t /*slot*/) {}

  /// Gives a free slot's pages back to the system.
  virtual void release(std::uint32_t slot) = 0;

  /// Throws an error that says why there are no more slots.
  [[noreturn]] virtual void refuse_more() const = 0;

  /// Those that have been given out.
  std::span<Slot> used_slots() const {
    return slots.first(std::min<std::size_t>(counters->slots, slots.size()));
  }

  std::size_t segment_bytes = 0;
  LogCounters* counters = nullptr;
  std::span<LogHead> heads;  ///< By worker, as are the next two.
  std::span<Pins> pins;
  std::span<std::array<PostedHead, 2>> posted_heads;
  std::span<Slot> slots;
};

/// The word that publishes the record at `record`.
inline std::atomic_ref<std::uint32_t> size_word(std::byte* record) {
  return std::atomic_ref(reinterpret_cast<RecordHead*>(record)->size);
}

/// Where the published records of a segment end.
struct EndOfRecords {
  Round next;
  std::size_t offset = kCacheLine;
};

inline EndOfRecords end_of_records(std::byte* segment, Round first) {
  for (EndOfRecords end{first};; end.next = end.next.next()) {
    const std::uint32_t size = size_word(segment + end.offset);
    if (size == 0 || size == RecordHead::kEndOfSegment) return end;
    end.offset += size;
  }
}

}  // namespace understudy::engine
