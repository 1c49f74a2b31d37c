// A kernel over a 2-D grid, in which each cell sees its four neighbours.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "understudy/array.hpp"
#include "understudy/errors.hpp"
#include "understudy/host_loops.hpp"
#include "understudy/kernel.hpp"

namespace understudy {

/// The values at and around one cell, from before the sweep.
template <class T>
struct Neighbours {
  T centre, above, below, left, right;
};

namespace detail {

// Each band of rows is one task. Only the rows at the bands' edges are read twice.
inline constexpr std::size_t kStencilBandsPerThread = 4;
inline constexpr std::size_t kLeastBandRows = 32;

// A core fetches several streams from memory faster than one, and the rows of a group share the
// first-level cache.
inline constexpr std::size_t kRowsAtOnce = 8;

// Unlike a loop, this is unrolled by every compiler.
template <std::size_t... kIndex, class Call>
void call_with_each(std::index_sequence<kIndex...> /*indices*/, const Call& call) {
  (call(kIndex), ...);
}

/// Sweeps `kRows` rows in place, from left to right, a cache line of each at a time. `above` has
/// the old values of the row above them, and is left with those of the last of them.
template <std::size_t kRows, class T, class Kernel>
void sweep_rows(T* first, T* above, const T* below, std::size_t columns, const Kernel kernel) {
  constexpr std::size_t kRun = sizeof(T) < 64 ? 64 / sizeof(T) : 1;
  constexpr std::size_t kAheadBytes = 512;
  union Run {  // So that `T` needs no default constructor.
    Run() : bytes() {}
    unsigned char bytes[kRun * sizeof(T)];
    T cells[kRun];
  };
  Run waiting[kRows];  // New values wait here until the run to their right has read the old ones.
  const auto sweep = [&](std::size_t at, auto count, auto stores) {
    Run up;
    for (std::size_t i = 0; i < count; ++i) up.cells[i] = above[at + i];
    const auto sweep_row = [&](std::size_t index) {
      T* row = first + index * columns + at;
      const T* down = index + 1 == kRows ? below + at : row + columns;
      __builtin_prefetch(reinterpret_cast<const char*>(down) + kAheadBytes);
      Run next;
      for (std::size_t i = 0; i < count; ++i) {
        next.cells[i] =
            kernel(Neighbours<T>{row[i], up.cells[i], down[i], *(row + i - 1), row[i + 1]});
        up.cells[i] = row[i];
      }
      for (std::size_t i = 0; stores && i < kRun; ++i) *(row - kRun + i) = waiting[index].cells[i];
      for (std::size_t i = 0; i < count; ++i) waiting[index].cells[i] = next.cells[i];
    };
    if constexpr (std::is_class_v<decltype(count)>) {
      call_with_each(std::make_index_sequence<kRows>(), sweep_row);
    } else {
      for (std::size_t index = 0; index < kRows; ++index) sweep_row(index);
    }
    for (std::size_t i = 0; i < count; ++i) above[at + i] = up.cells[i];
  };
  std::size_t count = 0;
  for (std::size_t at = 1; at + 1 < columns;) {
    count = columns - 1 - at < kRun ? columns - 1 - at : kRun;
    sweep(at, count, at != 1);
    for (at += count; at + kRun < columns; at += kRun) {
      sweep(at, std::integral_constant<std::size_t, kRun>(), std::true_type());
    }
  }
  for (std::size_t index = 0; index < kRows; ++index) {
    std::copy_n(waiting[index].cells, count, first + (index + 1) * columns - 1 - count);
  }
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
  const std::size_t bands = detail::kStencilBandsPerThread * host_threads();
  const std::size_t band = std::max(
      {detail::kLeastBandRows, detail::kKernelChunk / columns, detail::chunk_count(rows, bands)});
  const auto row = [&](std::size_t index) { return &grid[index * columns]; };
  std::vector<T> edges;  // For each band: the row above it, and the row below it.
  edges.reserve(2 * columns * detail::chunk_count(rows, band));
  for (std::size_t begin = 0; begin < rows; begin += band) {
    for (const std::size_t index : {begin, std::min(begin + band, rows) + 1}) {
      edges.insert(edges.end(), row(index), row(index) + columns);
    }
  }
  detail::parallel_chunks(rows, band, [&](std::size_t begin, std::size_t end) {
    T* above = &edges[begin / band * 2 * columns];
    const auto below = [&](std::size_t last) {
      return last == end ? above + columns : row(last + 1);
    };
    detail::run_vectorised([&] {
      constexpr std::size_t kMany = detail::kRowsAtOnce;
      std::size_t done = begin;
      for (; done + kMany <= end; done += kMany) {
        detail::sweep_rows<kMany>(row(done + 1), above, below(done + kMany), columns, kernel);
      }
      for (; done < end; ++done) {
        detail::sweep_rows<1>(row(done + 1), above, below(done + 1), columns, kernel);
      }
    });
  });
}

}  // namespace understudy
