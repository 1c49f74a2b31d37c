// Flow control: credit bounds the bytes in flight from one attempt to one mailbox of another.
#pragma once

#include <cstdint>

#include "messages/protocol/batch.hpp"

namespace understudy::engine {

/// The envelope counts too, so that empty batches are bounded as well.
inline std::uint64_t credit_for(const Batch& batch) {
  constexpr std::uint64_t kEnvelopeBytes = 128;
  return batch.payload.size() + kEnvelopeBytes;
}

}  // namespace understudy::engine
