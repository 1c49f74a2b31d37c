#include <algorithm>
#include <array>

#include "kernels/pull_layout.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

template <std::size_t Lanes, class T>
const std::uint16_t* add_slices(const std::uint16_t* words, std::size_t count, std::size_t length,
                                const T* values, T* sums) {
  for (std::size_t slice = 0; slice < count; ++slice) {
    const std::uint16_t* rows = words;
    words += Lanes;
    std::array<T, Lanes> lanes{};
    for (const std::uint16_t* end = words + Lanes * length; words != end; words += Lanes) {
      for (std::size_t lane = 0; lane < Lanes; ++lane) lanes[lane] += values[words[lane]];
    }
    for (std::size_t lane = 0; lane < Lanes; ++lane) sums[rows[lane]] += lanes[lane];
  }
  return words;
}

}  // namespace

template <class T>
void PullLayout::sum(std::span<const T> values, std::span<T> sums) const {
  detail::parallel_for(tiles_.size(), [&](std::size_t index) {
    const Tile& tile = tiles_[index];
    T* tile_sums = sums.data() + tile.first_row;
    std::fill_n(tile_sums, tile.rows, T{0});
    const std::uint16_t* words = tile.words;
    for (const Slices& run : tile.runs) {
      const T* block = values.data() + (std::size_t{run.block} << kBlockBits);
      words = add_slices<kLanes>(words, run.count, run.length, block, tile_sums);
    }
  });
}

template void PullLayout::sum(std::span<const double>, std::span<double>) const;
template void PullLayout::sum(std::span<const float>, std::span<float>) const;
template void PullLayout::sum(std::span<const std::int64_t>, std::span<std::int64_t>) const;

}  // namespace understudy::engine
