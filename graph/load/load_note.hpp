// What a worker saves after loading so that it can reload alone: all that a rescan cannot recover.
#pragma once

#include <cstddef>
#include <span>

#include "formats/graphs/graph_reader.hpp"
#include "graph/load/partition_builder.hpp"

namespace understudy::engine {

struct LoadNote {
  /// Omits the edges, weights and arrays by source number. Only worker 0's has the id texts.
  Partition partition;
  RowCapacity room;
  GraphRules rules;
};

Array<std::byte> encode_note(const Partition& partition, const RowCapacity& room,
                             const GraphRules& rules);
LoadNote decode_note(std::span<const std::byte> bytes);

}  // namespace understudy::engine
