// The memory for the batches that a worker sends to itself. They are in no log, since a replay
// produces them again.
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

 private:
  struct FreeLists;

  std::shared_ptr<FreeLists> free_lists_;
};

}  // namespace understudy::engine
