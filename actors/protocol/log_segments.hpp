// The segments of one worker's log: taking them, choosing those that go to disk, and reusing them.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "actors/protocol/log_memory.hpp"
#include "messages/protocol/segment_store.hpp"

namespace understudy::engine {

/// Write a segment to the store, and answer with `on_spilled`. Its bytes stay until then.
struct Spill {
  std::uint64_t serial = 0;
  SegmentName name;
  std::span<const std::byte> bytes;
};

/// What the store is to hold of a segment in memory; nothing if no replay could read it.
std::optional<Spill> spill_of(LogMemory& memory, std::uint32_t slot);

/// Frees the segments of workers that have left the host. No worker may read them again.
void free_logs(LogMemory& memory, WorkerRange workers);

class LogSegments {
 public:
  struct Segment {
    enum class Copy : std::uint8_t { kNone, kBeingWritten, kSettled };

    std::uint32_t index = 0;
    Slot* slot = nullptr;
    std::byte* bytes = nullptr;
    /// The writer while it appends, and each batch in it that is not published yet.
    std::uint32_t users = 0;
    Copy copy = Copy::kNone;  ///< In the store. One that could not be written is settled too.
  };

  /// Takes over the segments of the worker's earlier attempts. `readers` are the workers that read
  /// in place, and those for which `is_dropped` holds read nothing.
  LogSegments(LogMemory& memory, WorkerId worker, Epoch epoch, WorkerRange readers,
              std::function<bool(WorkerId)> is_dropped);

  /// A segment with one user. For records, `first` is their first round.
  Segment& take(SegmentKind kind, std::uint64_t first = kNoRound);

  /// The segment to which an earlier attempt was adding records, if any.
  Segment* open_records();

  /// Whether no worker reads it any more.
  bool is_unpinned(const Segment& segment) const { return !is_pinned(*segment.slot, read_pins()); }

  /// No replay and no other host will need the rounds before this one.
  void keep_from(Round round) { keep_from_ = std::max(keep_from_, round); }

  /// Frees what is no longer needed, and gives the free pages beyond `kept_bytes` to the system.
  void shrink_to(std::uint64_t kept_bytes);

  /// Gives the system the pages that have been free ever since the last call.
  void release_idle();

  /// The oldest segments, as far as those that only memory holds exceed `limit_bytes`.
  std::vector<Spill> spills(std::uint64_t limit_bytes);
  void on_spilled(std::uint64_t serial);
  std::uint64_t spilling_bytes() const { return spilling_ * memory_->segment_bytes; }

  std::uint64_t held_bytes() const { return held_.size() * memory_->segment_bytes; }

 private:
  struct PinnedRounds {
    bool all_in_epoch = true;
    std::uint64_t from = kNoRound;
    std::vector<std::uint64_t> single;
  };

  PinnedRounds read_pins() const;
  bool is_pinned(const Slot& slot, const PinnedRounds& pinned) const;
  bool is_needed_later(const Slot& slot) const;
  void reclaim();
  std::uint32_t free_slot();

  LogMemory* memory_;
  WorkerId worker_;
  Epoch epoch_;
  WorkerRange readers_;
  std::function<bool(WorkerId)> is_dropped_;
  Round keep_from_;
  std::map<std::uint64_t, Segment> held_;  ///< By serial, and so by age.
  std::vector<std::uint32_t> free_;        ///< Those at the back have their pages.
  std::size_t idle_ = 0;  ///< How many at its front were not taken since `release_idle`.
  std::size_t spilling_ = 0;
};

}  // namespace understudy::engine
