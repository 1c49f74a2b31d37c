// What a worker keeps of its loading: all that one scan of the input could not tell it again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "graph/partition.hpp"

namespace understudy::engine {

struct LoadNote {
  /// Without its `in_edges`, `sources` and `source_uses`.
  Partition partition;
  /// See `InEdgeBuilder`.
  Array<std::uint64_t> room;
};

Array<std::byte> encode_note(const Partition& partition, const Array<std::uint64_t>& room);
LoadNote decode_note(std::span<const std::byte> bytes);

}  // namespace understudy::engine
