// The pull kernel: for each row of a sparse matrix, the sum of the values of its sources.
//
// Over plain CSR nearly every edge misses the cache. So the values are put in slots, the most used
// first, and the slots are cut into blocks that fit the second-level cache and that 16 bits can
// index. A row's edges into one block are a segment. Within a tile of rows, each block's segments
// are sorted by length and interleaved in slices of 8, so that 8 sums advance together and a loop
// ends once for 8 rows. In a graph with hubs most edges come from the first block, so that one is
// cut again, into parts that fit the first-level cache.
//
// Where a tile has few edges into a block, most segments are short, and sorting them by length
// would visit the tile's sums several times. So there the short ones stay in the order of the rows,
// as pairs of a row and a slot.
//
// A segment is added up in the order of its edges, and a row's segments in the order of the layout.
// Neither depends on the threads or the processor, so nor do the bits of a sum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "understudy/detail/array.hpp"

namespace understudy::engine {

/// Row r has the sources from `sources[offsets[r]]` to before `sources[offsets[r + 1]]`.
struct CsrView {
  std::span<const std::uint64_t> offsets;
  std::span<const std::uint32_t> sources;
};

/// Cuts the rows into runs of at most `most_rows`, each of which ends at the row that takes it to
/// `enough_edges`. Returns where each run starts, and then the number of rows.
std::vector<std::size_t> cut_rows(std::span<const std::uint64_t> offsets, std::size_t most_rows,
                                  std::size_t enough_edges);

class PullLayout {
 public:
  /// `uses[s]` is the number of edges from source s.
  PullLayout(const CsrView& matrix, std::span<const std::uint32_t> uses);

  /// Where each source's value belongs in the array that `sum` reads.
  std::span<const std::uint32_t> slots() const { return slots_; }
  /// Whether the slots ascend with the sources, as they do in a graph without hubs.
  bool keeps_order() const { return keeps_order_; }
  /// The size of that array. What is no source's slot must be zero.
  std::size_t slot_count() const { return slot_count_; }

  /// Whether each tile of rows reads a few narrow ranges of sources, as in a mesh.
  bool is_local() const { return local_; }

  /// The values of consecutive sources, which have not been put in their slots.
  template <class T>
  struct Unplaced {
    std::size_t first_source = 0;
    std::span<const T> values;
  };

  /// `T` is `double`, `float` or `std::int64_t`. Only a local layout takes `unplaced` values. It
  /// copies them tile by tile within the cache, which saves a fifth of a round's memory traffic.
  template <class T>
  void sum(std::span<const T> values, std::span<T> sums, Unplaced<T> unplaced = {}) const;

  template <class T>
  using TileVisitor = std::function<void(std::size_t first_row, std::span<const T> sums)>;

  /// The same for a local layout whose `unplaced` values are those of its rows. Each tile's sums go
  /// to `visit` as soon as no tile still reads that tile's values, so `visit` may overwrite them
  /// while both are in the cache. `scratch` has an element for each row.
  template <class T>
  void sum_by_tile(std::span<const T> values, Unplaced<T> unplaced, std::span<T> scratch,
                   const TileVisitor<T>& visit) const;

  bool tiles_start_at_multiples_of(std::size_t rows) const;

 private:
  static constexpr std::size_t kLanes = 8;
  static constexpr unsigned kBlockBits = 16;
  static constexpr std::uint32_t kSourcesPerBlock = (1U << kBlockBits) - 1;

  /// A run of slices with one block and one length. A slice is the rows of its 8 lanes, counted
  /// from the tile's first, and then `length` times 8 slots, counted from the block's first. Slot
  /// 0 of every block holds zero and pads the shorter lanes. With length 0, it is a run of `count`
  /// pairs instead.
  struct Slices {
    std::uint16_t block = 0;
    std::uint16_t length = 0;
    std::uint32_t count = 0;
  };

  /// The slots of one block that a tile reads lie in this range.
  struct Window {
    std::uint16_t block = 0;
    std::uint16_t first = 0;
    std::uint16_t last = 0;
  };

  struct Tile {
    std::size_t first_row = 0;
    std::size_t rows = 0;
    std::vector<Slices> runs;
    std::vector<Window> windows;  ///< Only if the slots keep the order.
    const std::uint16_t* words = nullptr;
  };

  class TileBuilder;

  /// The sources in a window: from the first to before the second.
  static std::pair<std::size_t, std::size_t> sources_in(Window window);
  /// The tiles whose rows a tile reads, itself among them, if row 0 is source `first_source`. One
  /// may be listed several times.
  std::vector<std::size_t> tiles_read_by(std::size_t index, std::size_t first_source) const;

  void assign_slots(std::span<const std::uint32_t> uses);
  std::size_t block_count() const { return (slot_count_ >> kBlockBits) + 1; }
  /// At the start of block 0. The rest of that block is one more.
  std::size_t hot_parts() const;

  template <class T>
  void sum_band(std::span<const Tile> band, const T* values, T* sums) const;
  template <class T>
  static void sum_tile(const Tile& tile, const T* values, T* sums, Unplaced<T> unplaced);
  template <class T>
  static const T* fill(Window window, const T* block, Unplaced<T> unplaced);
  template <class T>
  static const std::uint16_t* add_pairs(std::size_t count, const std::uint16_t* words,
                                        const T* values, T* sums);
  template <class T>
  static const std::uint16_t* add_slices(const Slices& run, const std::uint16_t* words,
                                         const T* values, T* sums);

  Array<std::uint32_t> slots_;
  std::size_t slot_count_ = 0;
  bool keeps_order_ = false;
  bool local_ = false;
  std::vector<Tile> tiles_;
  Array<std::uint16_t> words_;
};

}  // namespace understudy::engine
