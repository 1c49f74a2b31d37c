#include "graph/in_edges.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "graph/counters.hpp"
#include "kernels/row_sorter.hpp"
#include "understudy/detail/parallel.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kRunRows = 16384;
constexpr std::size_t kRunEdges = std::size_t{1} << 17;

// Places are claimed for this many edges before any is stored, so that the cache misses overlap.
constexpr std::size_t kWave = 256;

}  // namespace

InEdgeBuilder::InEdgeBuilder(std::span<const std::uint64_t> room, Partition& partition, int worker)
    : room_(room),
      partition_(partition),
      worker_(worker),
      first_index_(partition.cuts[worker]),
      next_(room),
      edges_(room.back() + 1) {}

void InEdgeBuilder::add(std::span<const Edge> edges) {
  with_counting([edges, next = next_.data(), rows = edges_.data(), first = first_index_,
                 spare = room_.back()](auto bump) {
    std::array<std::uint32_t*, kWave> places{};
    for (std::size_t done = 0; done < edges.size(); done += kWave) {
      const auto wave = edges.subspan(done, std::min(kWave, edges.size() - done));
      for (std::size_t i = 0; i < wave.size(); ++i) {
        // Edges for which there is no room are found out by `finish`.
        places[i] = rows + std::min(bump(next[wave[i].target - first]), spare);
        __builtin_prefetch(places[i], 1);
      }
      for (std::size_t i = 0; i < wave.size(); ++i) *places[i] = wave[i].source;
    }
  });
}

std::uint64_t InEdgeBuilder::finish(bool keep_repeats) {
  if (!std::equal(room_.begin() + 1, room_.end(), next_.begin())) {
    throw InputError("the input changed while it was being read");
  }
  partition_.in_edges.offsets = Array<std::uint64_t>(room_.size());
  Array<std::uint32_t> by_index(partition_.cuts.end()[-1]);
  const std::vector<std::size_t> cuts = cut_rows(room_, kRunRows, kRunEdges);
  std::vector<Run> runs(cuts.size() - 1);
  detail::parallel_for(runs.size(), [&](std::size_t run) {
    runs[run] = sort_rows(cuts[run], cuts[run + 1], keep_repeats, by_index);
  });
  Array<std::uint64_t>& offsets = partition_.in_edges.offsets;
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  number_sources(by_index);
  detail::parallel_for(runs.size(), [&](std::size_t run) {
    for (std::uint32_t& source : std::span(&edges_[runs[run].begin], runs[run].edges)) {
      source = by_index[source];
    }
  });

  Run all;
  for (const Run& run : runs) {
    std::memmove(&edges_[all.edges], &edges_[run.begin], run.edges * sizeof(std::uint32_t));
    all.edges += run.edges;
    all.repeats += run.repeats;
  }
  edges_.shrink(all.edges);
  partition_.in_edges.items = std::move(edges_);
  return all.repeats;
}

// Packs the rows at the start of their room, and leaves each one's length in the next one's offset.
InEdgeBuilder::Run InEdgeBuilder::sort_rows(std::size_t first_row, std::size_t end_row,
                                            bool keep_repeats, std::span<std::uint32_t> uses) {
  Run run{.begin = room_[first_row]};
  std::uint32_t* const packed = &edges_[run.begin];
  RowSorter sorter;
  for (std::size_t row = first_row; row < end_row; ++row) {
    const std::span<std::uint32_t> sources(&edges_[room_[row]], room_[row + 1] - room_[row]);
    sorter.sort(sources);
    const std::size_t self = first_index_ + row;
    const std::uint64_t row_start = run.edges;
    std::uint64_t last = kMostVertices;
    for (const std::uint32_t source : sources) {
      const bool repeat = source == std::exchange(last, source);
      packed[run.edges] = source;
      run.edges += keep_repeats || !repeat ? 1 : 0;
      run.repeats += repeat && source != self ? 1 : 0;
    }
    partition_.in_edges.offsets[row + 1] = run.edges - row_start;
  }
  with_counting([&](auto bump) {
    for (const std::uint32_t source : std::span(packed, run.edges)) bump(uses[source]);
  });
  return run;
}

// Replaces each source's count of uses by its number.
void InEdgeBuilder::number_sources(std::span<std::uint32_t> uses) {
  const std::size_t most = std::min(uses.size(), room_.size() + room_.back()) + 1;
  Grouped<std::uint32_t> sources{Array<std::uint64_t>(partition_.cuts.size()),
                                 Array<std::uint32_t>(most)};
  Array<std::uint32_t> source_uses(most);
  std::uint32_t count = 0;
  for (int owner = 0; owner < static_cast<int>(sources.groups()); ++owner) {
    for (std::uint32_t index = partition_.cuts[owner]; index < partition_.cuts[owner + 1];
         ++index) {
      // Writing to every entry would make the system back the whole table with memory.
      if (uses[index] == 0 && owner != worker_) continue;
      sources.items[count] = index;
      source_uses[count] = std::exchange(uses[index], count);
      ++count;
    }
    sources.offsets[owner + 1] = count;
  }
  sources.items.shrink(count);
  source_uses.shrink(count);
  partition_.sources = std::move(sources);
  partition_.source_uses = std::move(source_uses);
}

}  // namespace understudy::engine
