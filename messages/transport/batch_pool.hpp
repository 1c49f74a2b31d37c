// The memory in which a worker writes its batches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "messages/protocol/batch.hpp"

namespace understudy::engine {

/// Where another process of this user, on this host, finds a batch.
struct SharedLocation {
  std::int32_t pid = 0;
  std::int32_t fd = 0;
  std::uint64_t inode = 0;  ///< Tells the segment from a later file with the same pid and fd.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// Reuses the memory of freed batches, since fresh pages cost more than filling them. Any thread
/// may free a batch, also after the pool is gone.
///
/// Other processes read a shared batch in place and hold no reference to it. That is safe because a
/// sender retains a mailbox until the next release, when every receiver is done with it.
class BatchPool {
 public:
  enum class Kind : std::uint8_t { kPrivate, kShared };

  explicit BatchPool(Kind kind);

  /// At most 1 MiB. If shared memory is unavailable, the batch is private. Throws std::bad_alloc.
  Payload allocate(std::size_t size);

  /// Ends all reuse. Call it before an attempt frees batches that peers may still be reading.
  void retire();

  /// Nothing for a private batch.
  static std::optional<SharedLocation> locate(const Payload& payload);

 private:
  struct FreeLists;
  struct Return;

  std::shared_ptr<FreeLists> free_lists_;
};

/// Whether this process still has the segment open.
bool is_own_live_segment(const SharedLocation& location);

}  // namespace understudy::engine
