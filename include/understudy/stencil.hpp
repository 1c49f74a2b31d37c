// A kernel over a 2-D grid, in which each cell sees its four neighbours.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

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

template <class T, class Kernel>
void sweep_row(const T* above, const T* old, const T* below, T* __restrict row, std::size_t columns,
               const Kernel kernel) {
  for (std::size_t at = 1; at + 1 < columns; ++at) {
    row[at] = kernel(Neighbours<T>{old[at], above[at], below[at], old[at - 1], old[at + 1]});
  }
}

}  // namespace detail

/// Replaces each cell of `grid`, row after row of `columns` cells, by `kernel(Neighbours<T>)`. The
/// outermost rows and columns are only read: they hold the boundary, or another worker's halo.
///
/// It works in place, so it needs no second grid, and each cell is read and written once.
template <class T, class Kernel>
void apply_stencil(View<T> grid, std::size_t columns, const Kernel& kernel) {
  if (columns == 0 || grid.size() % columns != 0)
    throw FatalError("apply_stencil needs whole rows");
  if (grid.size() / columns < 3) return;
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
    T* above = &edges[begin / band * 3 * columns];
    const T* below_band = above + columns;
    T* old = above + 2 * columns;
    for (std::size_t index = begin + 1; index <= end; ++index) {
      std::copy_n(row(index), columns, old);
      detail::sweep_row(above, old, index == end ? below_band : row(index + 1), row(index), columns,
                        kernel);
      std::swap(above, old);
    }
  });
}

}  // namespace understudy
