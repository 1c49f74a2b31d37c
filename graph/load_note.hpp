// What a worker keeps of its loading: all that one scan of the input could not tell it again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "formats/graph_reader.hpp"
#include "graph/partition_builder.hpp"

namespace understudy::engine {

struct LoadNote {
  /// Without its edges, their weights, and what goes by source number. Only worker 0's has the
  /// texts of the ids.
  Partition partition;
  Room room;
  GraphRules rules;
};

Array<std::byte> encode_note(const Partition& partition, const Room& room, const GraphRules& rules);
LoadNote decode_note(std::span<const std::byte> bytes);

}  // namespace understudy::engine
