// Reads batches in place in the memory of other processes on this host.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "base/files/descriptor.hpp"
#include "messages/protocol/worker_messages.hpp"
#include "messages/transport/batch_pool.hpp"

namespace understudy::engine {

class PeerMemory {
 public:
  /// Nothing if the segment is gone with its sender, or this process cannot map it. A batch that
  /// was returned stays readable when its sender dies.
  std::optional<Payload> read(Address sender, const SharedLocation& location);

 private:
  struct Segments {
    Attempt attempt;
    std::map<std::uint64_t, std::shared_ptr<Mapping>> by_inode;
  };

  std::map<WorkerId, Segments> senders_;
};

}  // namespace understudy::engine
