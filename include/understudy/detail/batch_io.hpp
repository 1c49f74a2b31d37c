// The untyped batches that carry every message of a job.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace understudy {

/// Bytes from one worker, aligned to 64.
struct ReceivedBatch {
  int sender = 0;
  std::span<const std::byte> bytes;
};

namespace detail {

/// One worker's batches in one superstep. Call it from the job's own thread only; any thread may
/// fill or read the bytes.
class BatchIo {
 public:
  static constexpr std::size_t kMaxBatchBytes = std::size_t{1} << 20;
  static constexpr int kEveryone = -1;

  /// A batch that is being written. Its bytes are aligned to 64 and start with any values.
  struct Draft {
    std::size_t index = 0;
    std::span<std::byte> bytes;
  };

  virtual ~BatchIo() = default;

  /// Starts a batch to worker `to`, or to `kEveryone` (the sender too; all share one copy). It
  /// leaves when the superstep ends. Receivers on this host read these very bytes, with no copy.
  virtual Draft draft(std::uint32_t channel, int to, std::size_t bytes) = 0;

  /// The same, filled with a copy of `bytes`.
  virtual Draft draft_copy(std::uint32_t channel, int to, std::span<const std::byte> bytes) {
    const Draft made = draft(channel, to, bytes.size());
    std::copy(bytes.begin(), bytes.end(), made.bytes.begin());
    return made;
  }

  /// Cuts a draft to its first `bytes` bytes. They may move, so fill them first.
  virtual void shorten(std::size_t index, std::size_t bytes) = 0;

  /// What was sent on `channel` in the last superstep: by sender, then in the order of drafting.
  /// The bytes are valid until this superstep ends.
  virtual std::span<const ReceivedBatch> received(std::uint32_t channel) const = 0;
};

}  // namespace detail
}  // namespace understudy
