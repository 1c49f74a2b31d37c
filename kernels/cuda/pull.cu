// The pull kernel of a device: for each row of a sparse matrix, the sum of its sources' values.
//
// Rows are cut into segments of at most 128 edges, one for each thread, so a hub is spread over
// many warps. Segments are sorted by length and interleaved in slices of 32, so a warp's threads
// have equal work and read their edges from one line of memory. The segments of a long row go to
// partial sums, which are the sources of the next level. No sum is shared, so none needs an atomic,
// and the order of the additions depends on the graph alone.
//
// The values lie in slots by how often they are used, so that those of hubs share lines of cache.
#include <new>

#include "kernels/cuda/kernels.hpp"

namespace understudy::engine::cuda {

using detail::launch;
using Segment = DeviceLayout::Segment;

constexpr std::uint32_t kSegmentEdges = 128;
constexpr std::size_t kWarp = 32;

/// The rows of one level.
struct Rows {
  View<const std::uint64_t> offsets;
  const std::uint32_t* targets;  ///< Each row's place in the sums; null: its own number.

  // In the first level, an edge has a source with a slot, and may have a weight.
  const std::uint32_t* ends;
  const std::uint32_t* slots;
  detail::EdgeWeights weights;
  // In the others, edge e is the sum at `first_part + e`.
  std::uint32_t first_part;
};

/// How rows are cut. Both arrays have an entry for each row, and then the total.
struct Cuts {
  struct Piece {
    std::size_t row;
    std::uint64_t rank;  ///< Among the row's.
    std::uint64_t first_edge;
    std::uint32_t length;
  };

  UNDERSTUDY_HOST_DEVICE Piece piece(const Rows& rows, std::uint64_t segment) const {
    const std::size_t row = detail::last_at_most(
        rows.offsets.size() - 1, segment, [this](std::size_t at) { return first_segments[at]; });
    const std::uint64_t rank = segment - first_segments[row];
    const std::uint64_t first = rows.offsets[row] + rank * kSegmentEdges;
    const std::uint64_t left = rows.offsets[row + 1] - first;
    return {row, rank, first,
            left < kSegmentEdges ? static_cast<std::uint32_t>(left) : kSegmentEdges};
  }

  std::uint64_t* first_segments;
  std::uint64_t* first_parts;  ///< A row of one segment has no parts.
};

// An empty row has a segment too, which writes its zero.
void count_segments(const Rows rows, const Cuts cuts, const View<std::uint32_t> is_long) {
  launch(
      rows.offsets.size(), UNDERSTUDY_KERNEL(std::size_t row) {
        const bool past = row == is_long.size();
        const std::uint64_t edges = past ? 0 : rows.offsets[row + 1] - rows.offsets[row];
        const std::uint64_t segments = edges == 0 ? 1 : (edges - 1) / kSegmentEdges + 1;
        cuts.first_segments[row] = past ? 0 : segments;
        cuts.first_parts[row] = segments > 1 ? segments : 0;
        if (!past) is_long[row] = segments > 1 ? 1 : 0;
      });
}

DeviceLayout::Level interleave(const Rows rows, const Cuts cuts, std::size_t count,
                               const std::uint32_t first_part) {
  DeviceArray<std::uint32_t> shortfalls(count);
  const auto shortfall = shortfalls.write();
  launch(
      count, UNDERSTUDY_KERNEL(std::size_t segment) {
        shortfall[segment] = kSegmentEdges - cuts.piece(rows, segment).length;
      });
  const DeviceArray<std::uint32_t> sorted = sort(shortfall);

  DeviceLayout::Level level;
  level.segments = DeviceArray<Segment>(count);
  level.slice_starts = DeviceArray<std::uint64_t>(detail::chunk_count(count, kWarp));
  const auto starts = level.slice_starts.write();
  launch(
      starts.size(), UNDERSTUDY_KERNEL(std::size_t slice) {
        starts[slice] = kWarp * (kSegmentEdges - shortfall[slice * kWarp]);
      });
  level.sources = DeviceArray<std::uint32_t>(scan(starts));
  level.weights = DeviceArray<double>(rows.weights ? level.sources.size() : 0);

  const auto order = sorted.read();
  const auto segments = level.segments.write();
  const auto sources = level.sources.write();
  const auto weights = level.weights.write();
  launch(
      count, UNDERSTUDY_KERNEL(std::size_t thread) {
        const Cuts::Piece piece = cuts.piece(rows, order[thread]);
        const std::uint64_t part = cuts.first_parts[piece.row];
        std::uint64_t target = rows.targets != nullptr ? rows.targets[piece.row] : piece.row;
        if (part != cuts.first_parts[piece.row + 1]) target = first_part + part + piece.rank;
        segments[thread] = {piece.length, static_cast<std::uint32_t>(target)};
        std::uint64_t at = starts[thread / kWarp] + thread % kWarp;
        for (std::uint64_t edge = piece.first_edge; edge < piece.first_edge + piece.length;
             ++edge, at += kWarp) {
          sources[at] = rows.slots != nullptr ? rows.slots[rows.ends[edge]]
                                              : static_cast<std::uint32_t>(rows.first_part + edge);
          if (rows.weights) weights[at] = rows.weights[edge];
        }
      });
  return level;
}

// Adds the level of `rows`, and those of their parts.
void add_levels(const Rows rows, DeviceLayout& layout) {
  const std::size_t count = rows.offsets.size() - 1;
  DeviceArray<std::uint64_t> first_segments(count + 1);
  DeviceArray<std::uint64_t> first_parts(count + 1);
  DeviceArray<std::uint32_t> is_long(count);
  const Cuts cuts{first_segments.write().data(), first_parts.write().data()};
  count_segments(rows, cuts, is_long.write());
  const std::uint64_t segments = scan(first_segments.write());
  const std::uint64_t parts = scan(first_parts.write());
  if (layout.sum_count + parts > UINT32_MAX) throw std::bad_alloc();
  const auto first_part = static_cast<std::uint32_t>(layout.sum_count);
  layout.levels.push_back(interleave(rows, cuts, segments, first_part));
  layout.sum_count += parts;
  if (parts == 0) return;

  DeviceArray<std::uint32_t> long_rows = marked_places(is_long.read());
  DeviceArray<std::uint64_t> next_offsets(long_rows.size() + 1);
  const auto targets = long_rows.write();
  const auto offsets = next_offsets.write();
  launch(
      offsets.size(), UNDERSTUDY_KERNEL(std::size_t at) {
        offsets[at] = at == targets.size() ? parts : cuts.first_parts[targets[at]];
        if (at != targets.size() && rows.targets != nullptr)
          targets[at] = rows.targets[targets[at]];
      });
  add_levels({next_offsets.read(), targets.data(), nullptr, nullptr, {}, first_part}, layout);
}

DeviceLayout lay_out(const detail::EdgeRows rows, std::size_t count,
                     const View<const std::uint32_t> uses) {
  DeviceLayout layout;
  layout.slots = DeviceArray<std::uint32_t>(uses.size());
  layout.sum_count = count;
  const auto slots = layout.slots.write();
  launch(
      uses.size(), UNDERSTUDY_KERNEL(std::size_t source) { slots[source] = ~uses[source]; });
  const DeviceArray<std::uint32_t> by_use = sort(slots);
  const auto source_in = by_use.read();
  launch(
      uses.size(), UNDERSTUDY_KERNEL(std::size_t slot) {
        slots[source_in[slot]] = static_cast<std::uint32_t>(slot);
      });
  if (count == 0) return layout;
  add_levels({{rows.offsets, count + 1}, nullptr, rows.ends, slots.data(), rows.weights, 0},
             layout);
  return layout;
}

template <class T, bool kWeighted>
struct SumSegment {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t thread) const {
    const Segment segment = segments[thread];
    const std::uint64_t first = slice_starts[thread / kWarp] + thread % kWarp;
    T sum = 0;
    for (std::uint32_t edge = 0; edge < segment.length; ++edge) {
      const std::uint64_t at = first + edge * kWarp;
      const T value = values[sources[at]];
      sum += kWeighted ? static_cast<T>(static_cast<double>(value) * weights[at]) : value;
    }
    sums[segment.target] = sum;
  }

  const Segment* segments;
  const std::uint64_t* slice_starts;
  const std::uint32_t* sources;
  const double* weights;
  const T* values;
  T* sums;
};

template <class T, bool kWeighted>
void sum_level(const DeviceLayout::Level& level, const T* values, T* sums) {
  launch(level.segments.size(),
         SumSegment<T, kWeighted>{level.segments.read().data(), level.slice_starts.read().data(),
                                  level.sources.read().data(), level.weights.read().data(), values,
                                  sums});
}

template <class T>
void pull(const DeviceLayout& layout, View<const T> values, View<T> sums) {
  const T* from = values.data();
  for (const DeviceLayout::Level& level : layout.levels) {
    (level.weights.size() != 0 ? sum_level<T, true> : sum_level<T, false>)(level, from,
                                                                           sums.data());
    from = sums.data();
  }
}

template void pull(const DeviceLayout&, View<const double>, View<double>);
template void pull(const DeviceLayout&, View<const float>, View<float>);
template void pull(const DeviceLayout&, View<const std::int64_t>, View<std::int64_t>);
template void pull(const DeviceLayout&, View<const std::int32_t>, View<std::int32_t>);

}  // namespace understudy::engine::cuda
