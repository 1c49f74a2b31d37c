#include "kernels/pull_layout.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "kernels/threads.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

// A tile's sums and one block of values share the second-level cache.
constexpr std::size_t kTileRows = 32768;
constexpr std::size_t kTileEdges = std::size_t{1} << 20;

// The values of a hot part fit the first-level cache.
constexpr unsigned kPartBits = 12;
constexpr std::size_t kHotParts = 15;

// Longer segments are split, so that the lanes of a slice differ little in length.
constexpr std::size_t kLongestSegment = 255;

// A group with fewer edges than this for each row of its tile keeps its short segments as pairs.
constexpr std::size_t kDenseEdgesPerRow = 2;
constexpr std::size_t kLongestPaired = 3;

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

// One thread's scratch, which serves tile after tile.
class PullLayout::TileBuilder {
 public:
  TileBuilder(const CsrView& matrix, const PullLayout& layout)
      : matrix_(matrix), layout_(layout), ends_(layout.block_count() + layout.hot_parts()) {}

  /// Fills in the tile's runs, and returns how many words they take.
  std::size_t plan(Tile& tile) {
    group_edges(tile);
    segments_.clear();
    slice_sizes_.clear();
    paired_.clear();
    std::size_t words = 0;
    for (std::size_t group = 0, begin = 0; group < ends_.size(); begin = ends_[group++]) {
      const std::size_t end = ends_[group];
      if (begin == end) continue;
      const auto block = static_cast<std::uint16_t>(group - std::min(group, layout_.hot_parts()));
      if (layout_.keeps_order_) tile.windows.push_back(window_of(block, begin, end));
      std::size_t count = find_segments(begin, end);
      const bool is_hot = block == 0 && layout_.hot_parts() != 0;
      if (!is_hot && end - begin < kDenseEdgesPerRow * tile.rows) {
        const std::size_t pairs = take_pairs(count);
        if (pairs != 0) tile.runs.push_back({block, 0, static_cast<std::uint32_t>(pairs)});
        words += 2 * pairs;
      }
      words += plan_slices(tile, block, sort_segments(count));
    }
    return words;
  }

  /// `words` are zero, which is the padding: an unused lane adds nothing to the first row.
  void write(const Tile& tile, std::uint16_t* words) const {
    const Segment* lanes = segments_.data();
    const std::uint8_t* size = slice_sizes_.data();
    const Entry* pairs = paired_.data();
    for (const Slices& run : tile.runs) {
      if (run.length == 0) {
        std::memcpy(words, std::exchange(pairs, pairs + run.count), run.count * sizeof(Entry));
        words += std::size_t{2} * run.count;
        continue;
      }
      for (std::size_t slice = 0; slice < run.count; ++slice, lanes += *size++) {
        write_slice({lanes, *size}, words);
        words += kLanes * (1 + run.length);
      }
    }
  }

 private:
  /// An edge, counted from its tile's first row and its block's first slot.
  struct Entry {
    std::uint16_t row;
    std::uint16_t slot;
  };

  /// The place of its first entry, above its length.
  using Segment = std::uint64_t;
  static constexpr unsigned kLengthBits = 8;
  static std::size_t first_of(Segment segment) { return segment >> kLengthBits; }
  static std::size_t length_of(Segment segment) { return segment & kLongestSegment; }

  template <class T>
  static T* room(Array<T>& array, std::size_t size) {
    if (array.size() < size) array = Array<T>(size + size / 4);
    return array.data();
  }

  // A group is a hot part or a block. Within one, the edges keep their order.
  void group_edges(const Tile& tile) {
    const auto offsets = matrix_.offsets.subspan(tile.first_row, tile.rows + 1);
    const auto sources = matrix_.sources.subspan(offsets.front(), offsets.back() - offsets.front());
    const auto group_of = [parts = layout_.hot_parts()](std::size_t slot) {
      return std::min(slot >> kPartBits, parts) + (slot >> kBlockBits);
    };
    std::uint32_t* slots = room(slots_, sources.size());
    std::size_t* next = ends_.data();
    std::ranges::fill(ends_, 0);
    const std::uint32_t* slot_of = layout_.slots_.data();
    for (std::size_t i = 0; i < sources.size(); ++i) slots[i] = slot_of[sources[i]];
    for (std::size_t i = 0; i < sources.size(); ++i) ++next[group_of(slots[i])];
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), std::size_t{0});

    Entry* entries = room(entries_, sources.size() + kLongestPaired);
    for (std::size_t row = 0; row < tile.rows; ++row) {
      for (const std::uint32_t* end = slots + (offsets[row + 1] - offsets[row]); slots != end;
           ++slots) {
        entries[next[group_of(*slots)]++] = {static_cast<std::uint16_t>(row),
                                             static_cast<std::uint16_t>(*slots)};
      }
    }
  }

  Window window_of(std::uint16_t block, std::size_t begin, std::size_t end) const {
    Window window{block, UINT16_MAX, 0};
    for (const Entry entry : std::span(&entries_[begin], end - begin)) {
      window = {block, std::min(window.first, entry.slot), std::max(window.last, entry.slot)};
    }
    return window;
  }

  // Puts the segments of one group's entries in `unsorted_`, and returns how many they are.
  std::size_t find_segments(std::size_t begin, std::size_t end) {
    const Entry* entries = entries_.data();
    Segment* found = room(unsorted_, end - begin + 1);
    std::size_t count = 0;
    for (std::size_t i = begin + 1; i < end; ++i) {
      found[count] = i;
      count += entries[i].row != entries[i - 1].row ? 1 : 0;
    }
    found[count++] = end;
    for (std::size_t i = 0, first = begin, rows = count; i < rows; ++i) {
      const std::size_t last = found[i];
      for (; last - first > kLongestSegment; first += kLongestSegment) {
        found[count++] = first << kLengthBits | kLongestSegment;
      }
      found[i] = first << kLengthBits | (last - first);
      first = last;
    }
    return count;
  }

  // Moves the short ones of `count` segments to `paired_`, and returns how many edges they have.
  // Their lengths come in no order, so the loop has no branch.
  std::size_t take_pairs(std::size_t& count) {
    const std::span<const Segment> all(unsorted_.data(), std::exchange(count, 0));
    const std::size_t before = paired_.size();
    paired_.resize(before + kLongestPaired * all.size());
    Entry* next = &paired_[before];
    std::size_t kept = 0;
    for (const Segment segment : all) {
      const std::size_t is_long = length_of(segment) > kLongestPaired ? 1 : 0;
      std::memcpy(next, &entries_[first_of(segment)], kLongestPaired * sizeof(Entry));
      next += length_of(segment) & (is_long - 1);
      unsorted_[kept] = segment;
      kept += is_long;
    }
    count = kept;
    paired_.resize(next - paired_.data());
    return paired_.size() - before;
  }

  // Appends `count` segments to `segments_`: the longest first, and then by row.
  std::span<const Segment> sort_segments(std::size_t count) {
    const std::span<const Segment> found(unsorted_.data(), count);
    std::array<std::size_t, kLongestSegment + 1> next{};
    for (const Segment segment : found) ++next[length_of(segment)];
    const std::size_t before = segments_.size();
    segments_.resize(before + count);
    std::exclusive_scan(next.rbegin(), next.rend(), next.rbegin(), before);
    for (const Segment segment : found) segments_[next[length_of(segment)]++] = segment;
    return std::span(segments_).subspan(before);
  }

  // Returns how many words the slices take.
  std::size_t plan_slices(Tile& tile, std::uint16_t block, std::span<const Segment> rest) {
    std::size_t words = 0;
    for (; !rest.empty(); rest = rest.subspan(slice_sizes_.back())) {
      const auto length = static_cast<std::uint16_t>(length_of(rest.front()));
      if (tile.runs.empty() || tile.runs.back().block != block ||
          tile.runs.back().length != length) {
        tile.runs.push_back({block, length, 0});
      }
      ++tile.runs.back().count;
      words += kLanes * (1 + length);
      slice_sizes_.push_back(static_cast<std::uint8_t>(std::min(kLanes, rest.size())));
    }
    return words;
  }

  void write_slice(std::span<const Segment> lanes, std::uint16_t* words) const {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      const Entry* entries = entries_.data() + first_of(lanes[lane]);
      words[lane] = entries->row;
      for (std::size_t i = 0, length = length_of(lanes[lane]); i < length; ++i) {
        words[kLanes * (1 + i) + lane] = entries[i].slot;
      }
    }
  }

  const CsrView& matrix_;
  const PullLayout& layout_;
  std::vector<std::size_t> ends_;  ///< Of each group's entries.
  Array<std::uint32_t> slots_;
  Array<Entry> entries_;
  Array<Segment> unsorted_;
  std::vector<Entry> paired_;
  std::vector<Segment> segments_;
  std::vector<std::uint8_t> slice_sizes_;
};

PullLayout::PullLayout(const CsrView& matrix, std::span<const std::uint32_t> uses) {
  assign_slots(uses);
  const std::vector<std::size_t> cuts = cut_rows(matrix.offsets, kTileRows, kTileEdges);
  tiles_.resize(cuts.size() - 1);

  // An edge takes a word, and at worst another for its row. As the lengths in a group descend,
  // its padding is less than one slice of the greatest length and one of rows.
  const std::size_t edges = matrix.sources.size();
  const std::size_t groups = tiles_.size() * (block_count() + hot_parts());
  const std::size_t padding = kLanes * std::min(2 * edges, groups * (kLongestSegment + 1));
  words_ = Array<std::uint16_t>(2 * edges + padding);

  std::atomic<std::size_t> used = 0;
  std::atomic<std::size_t> next = 0;
  detail::parallel_for(kernel_threads(), [&](std::size_t /*thread*/) {
    TileBuilder builder(matrix, *this);
    for (std::size_t index = next++; index < tiles_.size(); index = next++) {
      Tile& tile = tiles_[index] = {cuts[index], cuts[index + 1] - cuts[index]};
      std::uint16_t* words = words_.data() + used.fetch_add(builder.plan(tile));
      builder.write(tile, words);
      tile.words = words;
    }
  });
  words_.shrink(used);

  std::size_t read = 0;
  for (const Tile& tile : tiles_) {
    for (const Window& window : tile.windows) read += window.last + 1 - window.first;
  }
  local_ = keeps_order_ && read <= 2 * slot_count_;
}

bool PullLayout::tiles_start_at_multiples_of(std::size_t rows) const {
  return std::ranges::all_of(tiles_, [&](const Tile& tile) { return tile.first_row % rows == 0; });
}

std::pair<std::size_t, std::size_t> PullLayout::sources_in(Window window) {
  const std::size_t begin = std::size_t{window.block} * kSourcesPerBlock + window.first - 1;
  return {begin, begin + (window.last + 1 - window.first)};
}

std::vector<std::size_t> PullLayout::tiles_read_by(std::size_t index,
                                                   std::size_t first_source) const {
  std::vector<std::size_t> read{index};
  for (const Window window : tiles_[index].windows) {
    const auto [begin, end] = sources_in(window);
    auto tile = std::ranges::partition_point(tiles_, [&, from = begin](const Tile& one) {
      return first_source + one.first_row + one.rows <= from;
    });
    for (; tile != tiles_.end() && first_source + tile->first_row < end; ++tile) {
      read.push_back(tile - tiles_.begin());
    }
  }
  return read;
}

std::size_t PullLayout::hot_parts() const { return keeps_order_ ? 0 : kHotParts; }

void PullLayout::assign_slots(std::span<const std::uint32_t> uses) {
  const bool skewed = std::ranges::any_of(uses, [](auto count) { return count >= kHubUses; });
  keeps_order_ = !skewed;
  const auto coldness = [&](std::uint32_t count) {
    return skewed ? std::countl_zero(count / 2) : 0;
  };
  std::array<std::uint32_t, 33> next{};
  for (const std::uint32_t count : uses) ++next[coldness(count)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::uint32_t{0});

  slots_ = Array<std::uint32_t>(uses.size());
  for (std::size_t source = 0; source < uses.size(); ++source) {
    const std::uint32_t place = next[coldness(uses[source])]++;
    slots_[source] = place + place / kSourcesPerBlock + 1;
  }
  slot_count_ = uses.size() + uses.size() / kSourcesPerBlock + 1;
}

}  // namespace understudy::engine
