#include "kernels/pull_layout.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <numeric>
#include <utility>

#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

// A tile's sums and one block of values share the second-level cache.
constexpr std::size_t kTileRows = 32768;
constexpr std::size_t kTileEdges = std::size_t{1} << 20;

// Slots are looked up for many rows in one go, so that the cache misses overlap.
constexpr std::size_t kLookUpEdges = 4096;

// Longer segments are split, so that the lanes of a slice differ little in length.
constexpr std::size_t kLongestSegment = 255;

// Meshes and road networks have no source with this many uses, and keep the locality of their ids.
constexpr std::uint32_t kHubUses = 64;

}  // namespace

std::vector<std::size_t> cut_rows(std::span<const std::uint64_t> offsets, std::size_t most_rows,
                                  std::size_t enough_edges) {
  const std::size_t rows = offsets.size() - 1;
  std::vector<std::size_t> cuts{0};
  while (cuts.back() < rows) {
    const auto first = offsets.begin() + static_cast<std::ptrdiff_t>(cuts.back());
    const auto last = first + static_cast<std::ptrdiff_t>(std::min(most_rows, rows - cuts.back()));
    cuts.push_back(std::lower_bound(first, last, *first + enough_edges) - offsets.begin());
  }
  return cuts;
}

class PullLayout::TileBuilder {
 public:
  TileBuilder(const CsrView& matrix, const PullLayout& layout, Tile& tile)
      : tile_(tile),
        edges_(matrix.offsets[tile.first_row + tile.rows] - matrix.offsets[tile.first_row]),
        by_block_(layout.block_count()),
        touched_(by_block_.size() + 1) {
    std::vector<std::uint32_t> slots;
    const auto offsets = matrix.offsets.subspan(tile.first_row, tile.rows + 1);
    const std::vector<std::size_t> cuts = cut_rows(offsets, tile.rows, kLookUpEdges);
    for (std::size_t run = 0; run + 1 < cuts.size(); ++run) {
      const std::uint64_t first = offsets[cuts[run]];
      const auto sources = matrix.sources.subspan(first, offsets[cuts[run + 1]] - first);
      if (slots.size() < sources.size()) slots.resize(sources.size());
      for (std::size_t i = 0; i < sources.size(); ++i) slots[i] = layout.slots_[sources[i]];
      for (std::size_t row = cuts[run]; row < cuts[run + 1]; ++row) {
        add_row(row,
                std::span(slots).subspan(offsets[row] - first, offsets[row + 1] - offsets[row]));
      }
    }
    sort_segments();
  }

  /// Fills in the tile's runs, and returns how many words its slices take.
  std::size_t plan() {
    std::size_t words = 0;
    for_each_slice([&](std::span<const Segment> lanes) {
      const Segment& longest = lanes.front();
      if (tile_.runs.empty() || tile_.runs.back().block != longest.block ||
          tile_.runs.back().length != longest.length) {
        tile_.runs.push_back({longest.block, longest.length, 0});
      }
      ++tile_.runs.back().count;
      words += kLanes * (1 + longest.length);
    });
    return words;
  }

  /// `words` are zero, which is the padding: an unused lane adds nothing to the first row.
  void write(std::uint16_t* words) {
    tile_.words = words;
    for_each_slice([&](std::span<const Segment> lanes) {
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        const Segment segment = lanes[lane];
        words[lane] = segment.row;
        for (std::size_t i = 0; i < segment.length; ++i) {
          words[kLanes * (1 + i) + lane] = edges_[segment.first_edge + i];
        }
      }
      words += kLanes * (1 + lanes.front().length);
    });
  }

 private:
  struct Segment {
    std::size_t first_edge;
    std::uint16_t row;
    std::uint16_t block;
    std::uint16_t length;
  };

  // Most edges of a skewed graph come from block 0, and need no grouping.
  void add_row(std::size_t row, std::span<std::uint32_t> slots) {
    std::uint16_t* const hot = edges_.data() + edge_count_;
    std::size_t cold = 0;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const std::uint32_t slot = slots[i];
      hot[i - cold] = static_cast<std::uint16_t>(slot);
      slots[cold] = slot;
      cold += static_cast<std::size_t>(slot >> kBlockBits != 0);
    }
    add_segments(row, 0, slots.size() - cold);
    add_grouped(row, slots.first(cold));
  }

  // Makes segments of the next `edges` edges.
  void add_segments(std::size_t row, std::uint16_t block, std::size_t edges) {
    while (edges != 0) {
      const auto length = static_cast<std::uint16_t>(std::min(edges, kLongestSegment));
      segments_.push_back({edge_count_, static_cast<std::uint16_t>(row), block, length});
      edge_count_ += length;
      edges -= length;
    }
  }

  // Appends edges of the row by block, at a cost that the number of blocks has no part in.
  void add_grouped(std::size_t row, std::span<const std::uint32_t> slots) {
    std::size_t blocks = 0;
    for (const std::uint32_t slot : slots) {
      touched_[blocks] = static_cast<std::uint16_t>(slot >> kBlockBits);
      blocks += by_block_[slot >> kBlockBits]++ == 0 ? 1 : 0;
    }
    for (const std::uint16_t block : std::span(touched_).first(blocks)) {
      add_segments(row, block, std::exchange(by_block_[block], edge_count_));
    }
    for (const std::uint32_t slot : slots) {
      edges_[by_block_[slot >> kBlockBits]++] = static_cast<std::uint16_t>(slot);
    }
    for (const std::uint16_t block : std::span(touched_).first(blocks)) by_block_[block] = 0;
  }

  // By block, then the longest first, then by row.
  void sort_segments() {
    std::vector<Segment> by_length(segments_.size());
    counting_sort(segments_, by_length, kLongestSegment,
                  [](const Segment& segment) { return kLongestSegment - segment.length; });
    counting_sort(by_length, segments_, by_block_.size(),
                  [](const Segment& segment) { return segment.block; });
  }

  template <class Key>
  static void counting_sort(const std::vector<Segment>& from, std::vector<Segment>& to,
                            std::size_t keys, const Key& key) {
    std::vector<std::size_t> next(keys);
    for (const Segment& segment : from) ++next[key(segment)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (const Segment& segment : from) to[next[key(segment)]++] = segment;
  }

  template <class Visit>
  void for_each_slice(const Visit& visit) const {
    for (std::span<const Segment> rest = segments_; !rest.empty();) {
      std::size_t lanes = std::min(kLanes, rest.size());
      while (rest[lanes - 1].block != rest.front().block) --lanes;
      visit(rest.first(lanes));
      rest = rest.subspan(lanes);
    }
  }

  Tile& tile_;
  std::vector<std::uint16_t> edges_;
  std::size_t edge_count_ = 0;
  std::vector<Segment> segments_;
  std::vector<std::size_t> by_block_;
  std::vector<std::uint16_t> touched_;
};

PullLayout::PullLayout(const CsrView& matrix, std::span<const std::uint32_t> uses) {
  assign_slots(uses);
  const std::vector<std::size_t> cuts = cut_rows(matrix.offsets, kTileRows, kTileEdges);
  tiles_.resize(cuts.size() - 1);

  // An edge takes a word, and at worst another for its row. As the lengths in a block descend,
  // its padding is less than one slice of the greatest length and one of rows.
  const std::size_t edges = matrix.sources.size();
  const std::size_t groups = tiles_.size() * block_count();
  const std::size_t padding = kLanes * std::min(2 * edges, groups * (kLongestSegment + 1));
  words_ = Array<std::uint16_t>(2 * edges + padding);

  std::atomic<std::size_t> used = 0;
  detail::parallel_for(tiles_.size(), [&](std::size_t index) {
    tiles_[index] = {.first_row = cuts[index], .rows = cuts[index + 1] - cuts[index]};
    TileBuilder builder(matrix, *this, tiles_[index]);
    builder.write(words_.data() + used.fetch_add(builder.plan()));
  });
  words_.shrink(used);
}

void PullLayout::assign_slots(std::span<const std::uint32_t> uses) {
  const bool skewed = std::ranges::any_of(uses, [](auto count) { return count >= kHubUses; });
  keeps_order_ = !skewed;
  const auto coldness = [&](std::uint32_t count) {
    return skewed ? std::countl_zero(count / 2) : 0;
  };
  std::array<std::uint32_t, 33> next{};
  for (const std::uint32_t count : uses) ++next[coldness(count)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::uint32_t{0});

  constexpr std::uint32_t kSourcesPerBlock = (1U << kBlockBits) - 1;
  slots_ = Array<std::uint32_t>(uses.size());
  for (std::size_t source = 0; source < uses.size(); ++source) {
    const std::uint32_t place = next[coldness(uses[source])]++;
    slots_[source] = place + place / kSourcesPerBlock + 1;
  }
  slot_count_ = uses.size() + uses.size() / kSourcesPerBlock + 1;
}

}  // namespace understudy::engine
