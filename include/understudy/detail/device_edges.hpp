// Following edges on a device. Neighbouring edges go to neighbouring threads, so that a hub's edges
// are spread over many warps and every warp has the same work, however skewed the degrees are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "understudy/detail/edge_rows.hpp"
#include "understudy/detail/launch.hpp"

namespace understudy::detail {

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

/// Vertices about to offer the values that they had when the wave began. Their edges are numbered
/// through. Only the device knows how many there are, so that the host need not wait for it.
template <class T>
struct DeviceWave {
  EdgeRows rows;
  /// For each own vertex the number of its first edge, and then the count. A vertex that is not in
  /// the wave has no edges here.
  View<const std::uint64_t> starts;
  const T* values;  ///< By vertex.
  Lowering<T> targets;
  std::size_t threads;
};

template <class T, class Operator>
struct PushEdge {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t thread) const {
    const std::size_t vertices = wave.starts.size() - 1;
    for (std::uint64_t number = thread; number < wave.starts[vertices]; number += wave.threads) {
      const std::size_t vertex =
          last_at_most(vertices, number, [this](std::size_t at) { return wave.starts[at]; });
      const std::uint64_t edge = wave.rows.offsets[vertex] + (number - wave.starts[vertex]);
      if constexpr (std::is_invocable_v<Operator, T, double>) {
        wave.targets.offer(wave.rows.ends[edge],
                           along(wave.values[vertex], wave.rows.weights[edge]));
      } else {
        wave.targets.offer(wave.rows.ends[edge], along(wave.values[vertex]));
      }
    }
  }

  DeviceWave<T> wave;
  Operator along;
};

}  // namespace understudy::detail
