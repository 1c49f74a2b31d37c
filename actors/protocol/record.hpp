// A record: what one worker publishes at the end of one round.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "messages/protocol/batch.hpp"
#include "messages/protocol/records.hpp"
#include "understudy/detail/communicator.hpp"

namespace understudy::engine {

using detail::Call;

inline constexpr std::size_t kCacheLine = 64;

constexpr std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

struct RoundFlags {
  bool halt = false;
  bool active = false;  ///< It has sent messages, which keep the run going.
  // A replay need not set these two again.
  bool snapshot = false;
  bool pause = false;
};

/// A record is this head, its value, its peers and its entries. With a value of one number, it
/// fills one cache line.
struct RecordHead {
  /// In `size`: the next record is in another segment.
  static constexpr std::uint32_t kEndOfSegment = UINT32_MAX;

  std::uint32_t size = 0;  ///< 0 until the record is published, by one atomic store.
  std::uint32_t value_bytes = 0;
  Call call;
  /// A hash of the digests that the worker read at the last barrier of all workers. Views differ if
  /// workers have read different versions of a record, before and after a failure.
  std::uint64_t view = 0;
  std::uint64_t digest = 0;  ///< Of the content; 0 where a replay can compare the bytes.
  /// The XOR of the digests that it has sent and read since that barrier, in rounds among peers.
  /// Over all workers, these cancel out.
  std::uint64_t balance = 0;
  std::uint16_t entries = 0;
  std::uint16_t peers = 0;
  RoundFlags flags;
};

/// Where one batch lies in the sender's log.
struct BatchEntry {
  static constexpr std::uint32_t kEveryone = UINT32_MAX;

  std::uint32_t to = 0;
  std::uint32_t order = 0;  ///< Among the record's batches. Entries are sorted by `to` and this.
  std::uint32_t channel = 0;
  std::uint32_t size = 0;
  std::uint32_t slot = 0;
  std::uint32_t offset = 0;
  std::uint64_t serial = 0;
};

using BatchEntries = boost::container::small_vector<BatchEntry, 4>;

/// A view of a record's bytes.
class Record {
 public:
  Record() = default;
  explicit Record(const std::byte* bytes) : bytes_(bytes) {}

  static std::size_t peers_offset(const RecordHead& head) {
    return round_up(sizeof head + head.value_bytes, alignof(int));
  }
  static std::size_t entries_offset(const RecordHead& head) {
    return round_up(peers_offset(head) + head.peers * sizeof(int), alignof(BatchEntry));
  }
  static std::size_t size_of(const RecordHead& head) {
    return round_up(entries_offset(head) + head.entries * sizeof(BatchEntry), kCacheLine);
  }

  explicit operator bool() const { return bytes_ != nullptr; }

  const RecordHead& head() const { return *reinterpret_cast<const RecordHead*>(bytes_); }
  std::span<const std::byte> value() const {
    return {bytes_ + sizeof(RecordHead), head().value_bytes};
  }
  /// Sorted.
  std::span<const int> peers() const {
    return {reinterpret_cast<const int*>(bytes_ + peers_offset(head())), head().peers};
  }
  std::span<const BatchEntry> entries() const {
    return {reinterpret_cast<const BatchEntry*>(bytes_ + entries_offset(head())), head().entries};
  }
  std::span<const std::byte> without_entries() const { return {bytes_, entries_offset(head())}; }

  /// The batches that `receiver` gets, in the order of sending.
  BatchEntries entries_for(WorkerId receiver) const;

 private:
  const std::byte* bytes_ = nullptr;
};

/// Hashes what a job has decided in a round, and nothing that depends on timing.
class RecordDigest {
 public:
  RecordDigest(const Call& call, RoundFlags flags, std::span<const std::byte> value,
               std::span<const int> peers);

  /// In any order.
  void add(const BatchEntry& entry, std::span<const std::byte> bytes);

  /// Never 0.
  std::uint64_t value() const { return sum_ | 1U; }

 private:
  std::uint64_t sum_ = 0;
};

/// Whether the call concerns only the peers that each worker names.
inline bool is_among_peers(const Call& call) {
  return call.kind == Call::Kind::kSyncPeers || call.kind == Call::Kind::kHalo;
}

/// Whether a new `RoundHeader` follows it.
inline bool is_boundary(const Call& call) { return call.kind <= Call::Kind::kEndOfSuperstep; }

/// The header of `round`, which follows the boundary at which all workers published `records`.
RoundHeader header_after(const RoundHeader& header, Round round, std::span<const Record> records);

/// The error message for two workers whose calls differ.
std::string describe_mismatch(std::uint64_t superstep, WorkerId worker, const Call& call,
                              WorkerId other, const Call& others);

}  // namespace understudy::engine
