// Following edges on a device. Each edge gets a thread of its own, so that a hub's edges are spread
// over many warps and every warp has the same work, however skewed the degrees are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "understudy/detail/edge_rows.hpp"
#include "understudy/detail/launch.hpp"

namespace understudy::detail {

/// The edges of some vertices, numbered through.
struct EdgeRun {
  struct Edge {
    std::size_t owner;    ///< Its vertex's place in `vertices`.
    std::uint64_t place;  ///< In `rows`.
  };

  UNDERSTUDY_HOST_DEVICE Edge operator[](std::uint64_t number) const {
    const std::size_t owner =
        last_at_most(vertices.size(), number, [this](std::size_t at) { return starts[at]; });
    return {owner, rows.offsets[vertices[owner]] + (number - starts[owner])};
  }

  EdgeRows rows;
  View<const Vertex> vertices;
  const std::uint64_t* starts;  ///< The number of each vertex's first edge.
  std::uint64_t size;
};

/// A frontier's values on a device, by source number.
template <class T>
struct Lowering {
  /// The least offer wins, in whatever order they come.
  UNDERSTUDY_HOST_DEVICE void offer(std::uint32_t number, T value) const {
    value += T{0};  // Or -0 and 0, which are equal, would race.
    for (T old = values[number]; value < old;) {
      const T found = compare_and_swap(values[number], old, value);
      if (found == old) {
        marks[number] = 1;
        return;
      }
      old = found;
    }
  }

  T* values;
  std::uint32_t* marks;  ///< Not 0 where a value has fallen since it was last passed on.
};

/// Vertices about to offer the values that they had when the wave began.
template <class T>
struct DeviceWave {
  EdgeRun edges;
  const T* values;  ///< Beside `edges.vertices`.
  Lowering<T> targets;
};

template <class T, class Operator>
struct PushEdge {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t number) const {
    const EdgeRun::Edge edge = wave.edges[number];
    const std::uint32_t target = wave.edges.rows.ends[edge.place];
    if constexpr (std::is_invocable_v<Operator, T, double>) {
      wave.targets.offer(target,
                         along(wave.values[edge.owner], wave.edges.rows.weights[edge.place]));
    } else {
      wave.targets.offer(target, along(wave.values[edge.owner]));
    }
  }

  DeviceWave<T> wave;
  Operator along;
};

}  // namespace understudy::detail
