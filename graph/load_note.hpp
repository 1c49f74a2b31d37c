// What a worker keeps of its loading: all that one scan of the input could not tell it again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "graph/partition_builder.hpp"

namespace understudy::engine {

struct LoadNote {
  /// Without its edges, their weights, and what goes by source number.
  Partition partition;
  Room room;
};

Array<std::byte> encode_note(const Partition& partition, const Room& room);
LoadNote decode_note(std::span<const std::byte> bytes);

}  // namespace understudy::engine
