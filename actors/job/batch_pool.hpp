// The memory for small drafts, and for the batches that a worker sends to itself. Those are in no
// log, since a replay produces them again.
#pragma once

#include <cstddef>
#include <memory>

#include "messages/protocol/batch.hpp"

namespace understudy::engine {

/// Reuses the memory of freed batches, since fresh pages cost more than filling them. A batch may
/// outlive the pool.
class BatchPool {
 public:
  BatchPool();

  /// At most 1 MiB. Throws std::bad_alloc.
  Payload allocate(std::size_t size);

  /// Gives the pages of the freed batches back to the system.
  void release_idle();

 private:
  struct FreeLists;

  std::shared_ptr<FreeLists> free_lists_;
  Payload unused_;  ///< The rest of the block from which small batches are cut.
};

}  // namespace understudy::engine
