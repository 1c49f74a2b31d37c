// `Block<N>`: one worker's part of a grid of one to three dimensions, and its halo exchange.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <limits>
#include <span>
#include <vector>

#include "understudy/array.hpp"
#include "understudy/job.hpp"
#include "understudy/kernel.hpp"
#include "understudy/step.hpp"

namespace understudy {
namespace detail {

/// Some layers of a block: `runs` runs of `length` cells, `stride` apart.
struct Layers {
  std::size_t first = 0;
  std::size_t length = 0;
  std::size_t stride = 0;
  std::size_t runs = 0;

  std::size_t cells() const { return length * runs; }
};

template <class T>
struct CopyLayers {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t cell) const {
    const std::size_t run = cell / to.length;
    const std::size_t along = cell % to.length;
    target[to.first + run * to.stride + along] = source[from.first + run * from.stride + along];
  }

  T* target;
  Layers to;
  const T* source;
  Layers from;
};

template <class T>
void copy_layers(T* target, Layers to, const T* source, Layers from) {
  if (current_device != nullptr) {
    return for_each_index(to.cells(), CopyLayers<T>{target, to, source, from});
  }
  for (std::size_t run = 0; run < to.runs; ++run) {
    std::copy_n(source + from.first + run * from.stride, to.length,
                target + to.first + run * to.stride);
  }
}

}  // namespace detail

/// The workers split a grid into blocks with as little surface between them as possible. A worker
/// stores its block in one array, with the last index running fastest, within a halo of cells that
/// belong to its neighbours.
///
///     Block<3> block{*this, {n, n, n}};    // in `load`, `prepare` or a superstep
///     u.resize(block.cells());
///     block.exchange_halo(step, u.write());
///     u[block.at(i, j, k)];                // from -1 to block.size(d) in each dimension
///
/// It is a small value that a kernel can capture. A grid with fewer cells than workers leaves some
/// workers an empty block.
template <std::size_t N>
class Block {
  static_assert(N >= 1 && N <= 3, "a grid has one to three dimensions");

 public:
  Block() = default;

  /// `grid` is the number of cells along each dimension, and `halo` the halo's width. In a
  /// `periodic` dimension, the cells at one end are the neighbours of those at the other.
  Block(const Job& job, std::array<std::size_t, N> grid, std::size_t halo = 1,
        std::array<bool, N> periodic = {})
      : halo_(halo), may_lose_workers_(job.tolerates_lost_workers()) {
    if (halo == 0 || std::ranges::min(grid) < halo) {
      throw FatalError("a halo must be at least one cell wide, and no wider than its grid");
    }
    const std::array<std::size_t, N> parts = split(grid, job.workers(), halo);
    std::size_t used = 1;
    for (const std::size_t count : parts) used *= count;
    const auto worker = static_cast<std::size_t>(job.worker());
    const bool empty = worker >= used;
    cells_ = empty ? 0 : 1;
    for (std::size_t d = N, apart = 1; d-- > 0; apart *= parts[d]) {
      const std::size_t place = worker / apart % parts[d];
      const auto neighbour = [&](bool exists, std::size_t other) {
        return !empty && (exists || periodic[d])
                   ? static_cast<int>(worker - place * apart + other * apart)
                   : kNone;
      };
      Axis& axis = axes_[d];
      axis.split = parts[d] > 1;
      axis.first = grid[d] * place / parts[d];
      axis.size = empty ? 0 : grid[d] * (place + 1) / parts[d] - axis.first;
      axis.stride = cells_;
      axis.neighbours[0] = neighbour(place > 0, (place + parts[d] - 1) % parts[d]);
      axis.neighbours[1] = neighbour(place + 1 < parts[d], (place + 1) % parts[d]);
      cells_ *= axis.size + 2 * halo;
    }
  }

  /// The size of the array, the halo included.
  UNDERSTUDY_HOST_DEVICE std::size_t cells() const { return cells_; }
  /// The block's own cells along dimension `d`.
  UNDERSTUDY_HOST_DEVICE std::size_t size(std::size_t d) const { return axes_[d].size; }
  /// The index in the whole grid of the first of those.
  UNDERSTUDY_HOST_DEVICE std::size_t first(std::size_t d) const { return axes_[d].first; }
  /// How far apart in the array two neighbours along dimension `d` are.
  UNDERSTUDY_HOST_DEVICE std::size_t stride(std::size_t d) const { return axes_[d].stride; }

  /// A cell's place in the array. Each index counts from the block's first own cell, so those of
  /// the halo are negative, or `size(d)` and more.
  template <class... Index>
  UNDERSTUDY_HOST_DEVICE std::size_t at(Index... index) const {
    static_assert(sizeof...(Index) == N, "at() takes one index for each dimension");
    std::size_t d = 0;
    std::size_t place = 0;
    ((place += (static_cast<std::size_t>(index) + halo_) * axes_[d++].stride), ...);
    return place;
  }

  /// Fills the halo, with its edges and corners, from the neighbours' arrays. Past the ends of a
  /// dimension that is not periodic, the halo beside the block's own cells is left as it is, and so
  /// can hold boundary values. It is a collective among neighbours, like `sync(peers)`.
  template <class T>
  void exchange_halo(Step& step, View<T> values) const {
    static_assert(std::is_trivially_copyable_v<T>, "a grid holds trivially copyable values");
    if (values.size() != cells_) throw FatalError("exchange_halo needs an array of cells() values");
    for (std::size_t d = 0; d < N; ++d) {
      if (axes_[d].split) {
        trade(step, values.data(), d);
      } else if (axes_[d].neighbours[0] != kNone) {
        detail::copy_layers(values.data(), ghosts(d, 0), values.data(), face(d, 1));
        detail::copy_layers(values.data(), ghosts(d, 1), values.data(), face(d, 0));
      }
    }
  }

  /// The same for an array on the host, such as a `std::vector`.
  template <class T>
  void exchange_halo(Step& step, std::span<T> values) const {
    if (detail::current_device == nullptr) {
      return exchange_halo(step, View<T>(values.data(), values.size()));
    }
    Array<T> copy(values);
    exchange_halo(step, copy.write());
    std::ranges::copy(std::as_const(copy), values.begin());
  }

 private:
  static constexpr int kNone = -1;

  struct Axis {
    std::size_t first = 0;
    std::size_t size = 0;
    std::size_t stride = 0;
    int neighbours[2] = {kNone, kNone};  ///< Before and after the block.
    bool split = false;
  };

  // On a tie, the earlier dimensions are split, since their faces lie in longer runs.
  static std::array<std::size_t, N> split(std::array<std::size_t, N> grid, std::size_t workers,
                                          std::size_t halo) {
    for (;; --workers) {
      std::array<std::size_t, N> best{};
      double least = std::numeric_limits<double>::infinity();
      for (std::size_t a = workers; a > 0; --a) {
        for (std::size_t b = workers % a == 0 ? workers / a : 0; b > 0; --b) {
          const std::array<std::size_t, 3> parts{a, b, workers / a / b};
          std::size_t used = 1;
          double surface = 0;
          for (std::size_t d = 0; d < N; ++d) {
            used *= parts[d] * halo <= grid[d] ? parts[d] : 0;
            surface += static_cast<double>(parts[d] - 1) / static_cast<double>(grid[d]);
          }
          if (used != workers || surface >= least) continue;
          least = surface;
          std::copy_n(parts.begin(), N, best.begin());
        }
      }
      if (best[0] != 0) return best;
    }
  }

  // The layers span the other dimensions' halos too, which carries the corners along.
  detail::Layers layers(std::size_t d, std::size_t first) const {
    const std::size_t span = (axes_[d].size + 2 * halo_) * axes_[d].stride;
    return {first * axes_[d].stride, halo_ * axes_[d].stride, span, cells_ / span};
  }
  detail::Layers face(std::size_t d, int side) const {
    return layers(d, side == 0 ? halo_ : axes_[d].size);
  }
  detail::Layers ghosts(std::size_t d, int side) const {
    return layers(d, side == 0 ? 0 : axes_[d].size + halo_);
  }

  // If both neighbours are one worker, its first face goes to the second halo.
  template <class T>
  void trade(Step& step, T* values, std::size_t d) const {
    using Transfer = detail::Communicator::Transfer;
    const int* neighbours = axes_[d].neighbours;
    const std::size_t cells = cells_ == 0 ? 0 : face(d, 0).cells();
    const bool in_place = detail::current_device == nullptr && d == 0 && std::is_scalar_v<T>;
    // Two faces, and then two halos.
    Array<T> packed(in_place ? 0 : 4 * cells);
    const auto slot = [&](std::size_t index) {
      return cells == 0 ? detail::Layers{}
                        : detail::Layers{index * cells, face(d, 0).length, face(d, 0).length,
                                         face(d, 0).runs};
    };
    for (int side = 0; side < 2 && !in_place; ++side) {
      if (neighbours[side] == kNone) continue;
      detail::copy_layers(packed.write().data(), slot(side), values, face(d, side));
      // A dropped worker sends nothing, and its cells keep their last values.
      if (!may_lose_workers_) continue;
      detail::copy_layers(packed.write().data(), slot(2 + side), values, ghosts(d, side));
    }
    T* host = packed.data();
    for (std::size_t cell = 0; cell < packed.size() / 2; ++cell) detail::clear_padding(host[cell]);

    std::array<Transfer, 2> sends;
    std::array<Transfer, 2> receives;
    std::size_t count = 0;
    for (int side = 0; side < 2; ++side) {
      if (neighbours[side] == kNone) continue;
      T* out = in_place ? values + face(d, side).first : host + slot(side).first;
      T* in = in_place ? values + ghosts(d, side).first : host + slot(2 + side).first;
      sends[count] = {neighbours[side], std::as_writable_bytes(std::span(out, cells))};
      receives[count++] = {neighbours[side], std::as_writable_bytes(std::span(in, cells))};
    }
    if (count == 2) std::swap(receives[0], receives[1]);
    detail::StepAccess::communicator(step).trade(detail::call_with<T>(detail::Call::Kind::kHalo, d),
                                                 {sends.data(), count}, {receives.data(), count});

    for (int side = 0; side < 2 && !in_place; ++side) {
      if (neighbours[side] == kNone) continue;
      detail::copy_layers(values, ghosts(d, side), packed.read().data(), slot(2 + side));
    }
  }

  std::size_t halo_ = 0;
  bool may_lose_workers_ = false;
  std::size_t cells_ = 0;
  Axis axes_[N];
};

}  // namespace understudy
