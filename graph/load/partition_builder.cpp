#include "graph/load/partition_builder.hpp"

#include <algorithm>
#include <utility>

namespace understudy::engine {

PartitionBuilder::PartitionBuilder(const RowCapacity& room, const GraphNeeds& needs,
                                   Partition& partition, int worker, std::size_t weight_width)
    : partition_(partition), worker_(worker) {
  const std::uint32_t vertices = partition.cuts.end()[-1];
  const std::uint32_t first = partition.cuts[worker];
  if (stores_in_edges(needs)) in_.emplace(room.in, needs, weight_width, first, vertices);
  if (stores_out_edges(needs)) out_.emplace(room.out, needs, weight_width, first, vertices);
}

std::uint64_t PartitionBuilder::finish() {
  const std::uint32_t vertices = partition_.cuts.end()[-1];
  KeyCounts in_uses(vertices);
  KeyCounts out_uses(out_ ? vertices : 0);
  std::uint64_t repeats = 0;
  if (in_) repeats = in_->sort(in_uses);
  if (out_) repeats = out_->sort(out_uses);
  const SourceNumbers numbers = number_sources(in_uses, out_uses);
  if (in_) in_->finish(numbers, partition_.in_edges, partition_.in_weights);
  if (out_) out_->finish(numbers, partition_.out_edges, partition_.out_weights);
  return repeats;
}

SourceNumbers PartitionBuilder::number_sources(const KeyCounts& in_uses,
                                               const KeyCounts& out_uses) {
  const Array<std::uint32_t>& cuts = partition_.cuts;
  const std::uint32_t vertices = cuts.end()[-1];
  SourceNumbers numbers(vertices);
  std::size_t most = partition_.ids.size();
  for_each_side([&](const EdgeBuilder& side, bool /*reversed*/) { most += side.room(); });
  most = std::min<std::size_t>(most, vertices);
  Grouped<std::uint32_t> sources{Array<std::uint64_t>(cuts.size()), Array<std::uint32_t>(most)};
  Array<std::uint32_t> source_uses(most);
  std::uint32_t count = 0;
  for (int owner = 0; owner < static_cast<int>(sources.groups()); ++owner) {
    for (std::uint32_t index = cuts[owner]; index < cuts[owner + 1]; ++index) {
      if (in_uses[index] == 0 && owner != worker_ && (!out_ || out_uses[index] == 0)) continue;
      sources.items[count] = index;
      source_uses[count] = as_degree(in_uses[index]);
      numbers.add(index, count++);
    }
    sources.offsets[owner + 1] = count;
  }
  sources.items.shrink(count);
  source_uses.shrink(count);
  partition_.sources = std::move(sources);
  partition_.source_uses = std::move(source_uses);
  return numbers;
}

}  // namespace understudy::engine
