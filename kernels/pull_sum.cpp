// The loop is scalar on purpose. It is bound by its loads, and gather instructions load no faster:
// they took twice as long on a Xeon with AVX-512.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

#include "kernels/pull_layout.hpp"
#include "kernels/threads.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

static_assert(std::endian::native == std::endian::little);

// The processor's own prefetcher falls behind, with so many other loads under way.
constexpr std::size_t kPrefetchWords = 1024;

// More bands balance the threads better; fewer fetch each block of values less often.
constexpr std::size_t kBandsPerThread = 4;

}  // namespace

template <class T>
const std::uint16_t* PullLayout::add_pairs(std::size_t count, const std::uint16_t* words,
                                           const T* values, T* sums) {
  constexpr std::size_t kAhead = 96;
  const auto add = [&](std::size_t index) {
    std::uint32_t pair = 0;
    std::memcpy(&pair, words + 2 * index, sizeof pair);
    sums[pair & 0xffff] += values[pair >> 16];
  };
  std::size_t next = 0;
  for (; next + kAhead + kLanes <= count; next += kLanes) {
    __builtin_prefetch(words + 2 * next + kPrefetchWords);
    __builtin_prefetch(sums + words[2 * (next + kAhead)], 1);
    __builtin_prefetch(sums + words[2 * (next + kAhead + kLanes / 2)], 1);
    for (std::size_t lane = 0; lane < kLanes; ++lane) add(next + lane);
  }
  for (; next < count; ++next) add(next);
  return words + 2 * count;
}

template <class T>
const std::uint16_t* PullLayout::add_slices(const Slices& run, const std::uint16_t* words,
                                            const T* values, T* sums) {
  if (run.length == 0) return add_pairs(run.count, words, values, sums);
  for (std::size_t slice = 0; slice < run.count; ++slice) {
    const std::uint16_t* rows = words;
    words += kLanes;
    std::array<T, kLanes> lanes{};
    for (const std::uint16_t* end = words + kLanes * run.length; words != end; words += kLanes) {
      __builtin_prefetch(words + kPrefetchWords);
      for (std::size_t lane = 0; lane < kLanes; lane += 2) {
        std::uint32_t pair = 0;  // One load for two slots.
        std::memcpy(&pair, words + lane, sizeof pair);
        lanes[lane] += values[pair & 0xffff];
        lanes[lane + 1] += values[pair >> 16];
      }
    }
    for (std::size_t lane = 0; lane < kLanes; ++lane) sums[rows[lane]] += lanes[lane];
  }
  return words;
}

// All tiles of the band take their turn with one block of values while it is in the cache.
template <class T>
void PullLayout::sum_band(std::span<const Tile> band, const T* values, T* sums) const {
  std::vector<std::pair<std::span<const Slices>, const std::uint16_t*>> left;
  for (const Tile& tile : band) left.emplace_back(tile.runs, tile.words);
  for (std::size_t block = 0; block < block_count(); ++block) {
    for (std::size_t index = 0; index < band.size(); ++index) {
      T* tile_sums = sums + band[index].first_row;
      if (block == 0) std::fill_n(tile_sums, band[index].rows, T{0});
      auto& [runs, words] = left[index];
      for (; !runs.empty() && runs.front().block == block; runs = runs.subspan(1)) {
        words = add_slices(runs.front(), words, values + (block << kBlockBits), tile_sums);
      }
    }
  }
}

// Returns the block, or a copy of the window with the unplaced values in it.
template <class T>
const T* PullLayout::fill(Window window, const T* block, Unplaced<T> unplaced) {
  const auto [begin, end] = sources_in(window);
  const std::size_t from = std::clamp(unplaced.first_source, begin, end);
  const std::size_t to = std::clamp(unplaced.first_source + unplaced.values.size(), begin, end);
  if (from == to) return block;
  thread_local std::vector<T> copy(std::size_t{1} << kBlockBits);
  T* next = std::copy_n(block + window.first, from - begin, &copy[window.first]);
  next = std::copy_n(&unplaced.values[from - unplaced.first_source], to - from, next);
  std::copy_n(block + window.first + (to - begin), end - to, next);
  return copy.data();
}

template <class T>
void PullLayout::sum_tile(const Tile& tile, const T* values, T* sums, Unplaced<T> unplaced) {
  std::fill_n(sums, tile.rows, T{0});
  const std::uint16_t* words = tile.words;
  auto run = tile.runs.begin();
  for (const Window window : tile.windows) {
    const T* block = fill(window, values + (std::size_t{window.block} << kBlockBits), unplaced);
    for (; run != tile.runs.end() && run->block == window.block; ++run) {
      words = add_slices(*run, words, block, sums);
    }
  }
}

template <class T>
void PullLayout::sum(std::span<const T> values, std::span<T> sums, Unplaced<T> unplaced) const {
  if (local_) {
    return detail::parallel_for(tiles_.size(), [&](std::size_t index) {
      sum_tile(tiles_[index], values.data(), sums.data() + tiles_[index].first_row, unplaced);
    });
  }
  if (!unplaced.values.empty()) {
    throw std::logic_error("internal error: only a local layout takes unplaced values");
  }
  const std::size_t threads = kernel_threads();
  const std::size_t bands = std::min(tiles_.size(), threads == 1 ? 1 : threads * kBandsPerThread);
  detail::parallel_for(bands, [&](std::size_t band) {
    const auto bound = [&](std::size_t index) {
      return tiles_.data() + tiles_.size() * index / bands;
    };
    sum_band({bound(band), bound(band + 1)}, values.data(), sums.data());
  });
}

// The tiles take turns with a few parts of `scratch`, so that those stay in the cache.
template <class T>
void PullLayout::sum_by_tile(std::span<const T> values, Unplaced<T> unplaced, std::span<T> scratch,
                             const TileVisitor<T>& visit) const {
  std::vector<std::vector<std::size_t>> read(tiles_.size());
  std::vector<std::atomic<std::uint32_t>> readers(tiles_.size());
  for (std::size_t index = 0; index < tiles_.size(); ++index) {
    read[index] = tiles_read_by(index, unplaced.first_source);
    for (const std::size_t other : read[index]) ++readers[other];
  }
  std::mutex mutex;
  std::vector<std::span<T>> free;
  std::vector<std::span<T>> parts(tiles_.size());
  const auto take_part = [&](const Tile& tile) {
    const std::scoped_lock lock(mutex);
    if (free.empty() || free.back().size() < tile.rows) {
      return scratch.subspan(tile.first_row, tile.rows);
    }
    const std::span<T> part = free.back();
    free.pop_back();
    return part;
  };
  detail::parallel_for(tiles_.size(), [&](std::size_t index) {
    parts[index] = take_part(tiles_[index]);
    sum_tile(tiles_[index], values.data(), parts[index].data(), unplaced);
    for (const std::size_t other : read[index]) {
      if (--readers[other] != 0) continue;
      visit(tiles_[other].first_row, parts[other].first(tiles_[other].rows));
      const std::scoped_lock lock(mutex);
      free.push_back(parts[other]);
    }
  });
}

template void PullLayout::sum_by_tile(std::span<const double>, Unplaced<double>, std::span<double>,
                                      const TileVisitor<double>&) const;
template void PullLayout::sum_by_tile(std::span<const float>, Unplaced<float>, std::span<float>,
                                      const TileVisitor<float>&) const;
template void PullLayout::sum_by_tile(std::span<const std::int64_t>, Unplaced<std::int64_t>,
                                      std::span<std::int64_t>,
                                      const TileVisitor<std::int64_t>&) const;
template void PullLayout::sum(std::span<const double>, std::span<double>, Unplaced<double>) const;
template void PullLayout::sum(std::span<const float>, std::span<float>, Unplaced<float>) const;
template void PullLayout::sum(std::span<const std::int64_t>, std::span<std::int64_t>,
                              Unplaced<std::int64_t>) const;

}  // namespace understudy::engine
