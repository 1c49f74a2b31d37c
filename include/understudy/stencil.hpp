// A kernel over a 2-D grid, in which each cell sees its four neighbours.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "understudy/array.hpp"
#include "understudy/errors.hpp"
#include "understudy/kernel.hpp"

namespace understudy {

/// The values at and around one cell, from before the sweep.
template <class T>
struct Neighbours {
  T centre, above, below, left, right;
};

namespace detail {

// Each band of rows is one task. Only the rows at the bands' edges are read twice.
inline constexpr std::size_t kStencilBands = 32;
inline constexpr std::size_t kLeastBandRows = 32;

inline constexpr std::size_t kStencilRun = 16;

// A row's new values wait in `held` until the row below has read the old ones. So one loop reads,
// computes and writes, and memory never idles during a copy. The local arrays show the compiler
// that no store changes what is still to be read.
template <std::size_t kCount, class T, class Kernel>
void sweep_cells(T* above, const T* row, const T* below, T* held, const Kernel& kernel) {
  T next[kCount];
  T last[kCount];
  for (std::size_t at = 0; at < kCount; ++at) {
    next[at] = kernel(Neighbours<T>{row[at], above[at], below[at], *(row + at - 1), row[at + 1]});
    last[at] = held[at];
  }
  for (std::size_t at = 0; at < kCount; ++at) above[at] = last[at];
  for (std::size_t at = 0; at < kCount; ++at) held[at] = next[at];
}

template <class T, class Kernel>
void sweep_row(T* above, const T* row, const T* below, T* held, std::size_t columns,
               const Kernel kernel) {
  constexpr std::size_t kAheadBytes = 2048;
  std::size_t at = 1;
  for (; at + kStencilRun < columns; at += kStencilRun) {
    for (std::size_t byte = 0; byte < kStencilRun * sizeof(T); byte += 64) {
      __builtin_prefetch(reinterpret_cast<const char*>(below + at) + kAheadBytes + byte);
    }
    sweep_cells<kStencilRun>(above + at, row + at, below + at, held + at, kernel);
  }
  for (; at + 1 < columns; ++at)
    sweep_cells<1>(above + at, row + at, below + at, held + at, kernel);
}

// On a device, a thread takes a tile of one column. A warp so reads whole lines of memory, each
// thread keeps its column in registers, and the cells to the left and right come from the cache.
inline constexpr std::size_t kTileRows = 8;

template <class T, class Kernel>
struct SweepTile {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t tile) const {
    const std::size_t column = tile % columns;
    const std::size_t top = tile / columns * kTileRows;
    const bool inner = column != 0 && column + 1 != columns;
    const T* __restrict from = old + top * columns + column;
    T* __restrict to = next + top * columns + column;
    T cells[kTileRows + 2] = {};  // From the row above the tile to the row below it.
    if (top != 0) cells[0] = *(from - columns);
    for (std::size_t at = 0; at <= kTileRows; ++at) {
      if (top + at < rows) cells[at + 1] = from[at * columns];
    }
    for (std::size_t at = 0; at < kTileRows; ++at, from += columns, to += columns) {
      if (top + at == rows) return;
      const bool changes = inner && top + at != 0 && top + at + 1 != rows;
      *to = changes ? kernel(Neighbours<T>{cells[at + 1], cells[at], cells[at + 2], *(from - 1),
                                           *(from + 1)})
                    : cells[at + 1];
    }
  }

  const T* old;
  T* next;
  std::size_t rows;
  std::size_t columns;
  Kernel kernel;
};

}  // namespace detail

/// Replaces each cell of `grid`, row after row of `columns` cells, by `kernel(Neighbours<T>)`. The
/// outermost rows and columns are only read: they hold the boundary, or another worker's halo.
///
/// Each cell is read and written once: in place on the CPU, and into a second grid on a GPU. It
/// ends all views of the array.
template <class T, class Kernel>
void apply_stencil(Array<T>& array, std::size_t columns, const Kernel& kernel) {
  if (columns == 0 || array.size() % columns != 0)
    throw FatalError("apply_stencil needs whole rows");
  if (columns < 3 || array.size() / columns < 3) return;
  const View<T> grid = array.write();
#ifdef UNDERSTUDY_DEVICE_CODE
  if (detail::current_device != nullptr) {
    detail::DeviceArray<T> next(grid.size());
    const detail::SweepTile<T, Kernel> sweep{grid.data(), next.write().data(),
                                             grid.size() / columns, columns, kernel};
    detail::launch(detail::chunk_count(sweep.rows, detail::kTileRows) * columns, sweep);
    return detail::ArrayAccess::residence(array).replace(std::move(next).take());
  }
#endif
  const std::size_t rows = grid.size() / columns - 2;
  const std::size_t band = std::max({detail::kLeastBandRows, detail::kKernelChunk / columns,
                                     detail::chunk_count(rows, detail::kStencilBands)});
  const auto row = [&](std::size_t index) { return &grid[index * columns]; };
  std::vector<T> edges;  // For each band: the row above it, the row below it, and room for one.
  edges.reserve(3 * columns * detail::chunk_count(rows, band));
  for (std::size_t begin = 0; begin < rows; begin += band) {
    for (const std::size_t index : {begin, std::min(begin + band, rows) + 1, begin}) {
      edges.insert(edges.end(), row(index), row(index) + columns);
    }
  }
  detail::parallel_chunks(rows, band, [&](std::size_t begin, std::size_t end) {
    T* above_band = &edges[begin / band * 3 * columns];
    const T* below_band = above_band + columns;
    T* held = above_band + 2 * columns;
    detail::run_vectorised([&] {
      for (std::size_t index = begin + 1; index <= end; ++index) {
        detail::sweep_row(index == begin + 1 ? above_band : row(index - 1), row(index),
                          index == end ? below_band : row(index + 1), held, columns, kernel);
      }
    });
    std::copy(held + 1, held + columns - 1, row(end) + 1);
  });
}

}  // namespace understudy
