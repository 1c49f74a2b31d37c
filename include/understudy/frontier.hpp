// `Frontier`: values that spread along the edges for as long as they can lower one another.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "understudy/detail/device_edges.hpp"
#include "understudy/output.hpp"

namespace understudy {

namespace engine {
template <class T>
class FrontierState;
}

namespace detail {

/// Some of a frontier's vertices, about to offer their values along their out-edges.
template <class T>
struct Wave {
  std::span<const Vertex> vertices;
  EdgeRows edges;
  T* values;                            ///< Of the known vertices.
  std::uint32_t first_own;              ///< The place of vertex 0 among those.
  bool shared;                          ///< Whether other threads are lowering values too.
  std::vector<std::uint32_t>* lowered;  ///< Takes the place of each value that falls.
};

/// A job's operator, as the compiled part of a frontier calls it.
template <class T>
struct EdgeOperator {
  const void* context = nullptr;
  void (*push)(const void* context, const Wave<T>& wave) = nullptr;
  T (*offer)(const void* context, T value) = nullptr;  ///< Null if the offer depends on the weight.
  void (*push_on_device)(const void* context, const DeviceWave<T>& wave) = nullptr;
};

template <bool kShared, class T>
T read_value(T& value) {
  return kShared ? std::atomic_ref(value).load(std::memory_order_relaxed) : value;
}

template <bool kShared, class T>
bool lower_value(T& value, T offer) {
  for (T old = read_value<kShared>(value); offer < old;) {
    if constexpr (!kShared) value = offer;
    if (!kShared || std::atomic_ref(value).compare_exchange_weak(old, offer)) return true;
  }
  return false;
}

template <bool kShared, class T, class Operator>
void push_wave(const Wave<T>& wave, const Operator along) {
  constexpr bool kWeighted = std::is_invocable_v<Operator, T, double>;
  constexpr std::size_t kAhead = 6;
  constexpr std::size_t kEdgesAhead = 24;
  const auto [offsets, ends, weights] = wave.edges;
  const std::span<const Vertex> vertices = wave.vertices;
  T* const values = wave.values;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    if (i + 2 * kAhead < vertices.size()) {
      __builtin_prefetch(offsets + vertices[i + 2 * kAhead]);
      __builtin_prefetch(values + wave.first_own + vertices[i + 2 * kAhead]);
      const std::uint64_t later = offsets[vertices[i + kAhead]];
      __builtin_prefetch(ends + later);
      if (kWeighted) __builtin_prefetch(weights.address(later));
      if (kWeighted) __builtin_prefetch(weights.address(later + 8));
    }
    const T value = read_value<kShared>(values[wave.first_own + vertices[i]]);
    for (std::uint64_t edge = offsets[vertices[i]], end = offsets[vertices[i] + 1]; edge < end;
         ++edge) {
      if (edge + kEdgesAhead < end) __builtin_prefetch(values + ends[edge + kEdgesAhead]);
      T offer;
      if constexpr (kWeighted) {
        offer = along(value, weights[edge]);
      } else {
        offer = along(value);
      }
      if (lower_value<kShared>(values[ends[edge]], offer)) wave.lowered->push_back(ends[edge]);
    }
  }
}

}  // namespace detail

/// Declared state with a number for each vertex that can only fall, such as a distance. A vertex
/// whose value has fallen is in the frontier until it has pushed that value along its out-edges,
/// which the job must need. `T` is `double`, `float`, `std::int64_t` or `std::int32_t`.
///
///     Frontier<double> distance{this, "distance"};
template <class T>
class Frontier {
  static_assert(detail::kIsVertexNumber<T>,
                "a Frontier holds a double, a float, a std::int64_t or a std::int32_t; for any "
                "other type, use a Wavefront");
  using Limits = std::numeric_limits<T>;

 public:
  /// What every value starts as.
  static constexpr T kUnreached = Limits::has_infinity ? Limits::infinity() : Limits::max();

  Frontier(GraphActor* job, const std::string& name);
  ~Frontier();

  /// Lowers a vertex's value, if `value` is less. Call it from `setup` or `superstep`.
  void offer(Vertex vertex, T value);

  /// Advances the frontier: its vertices offer `along(value, weight)`, or `along(value)`, to the
  /// targets of their edges. `along` is a kernel that gives no greater offer for a lesser value.
  ///
  /// Call it in every superstep. The run goes on until the frontier is empty, when no edge can
  /// lower any value; how far one call gets is not fixed. On the CPU least values go first, and if
  /// `along` takes no weight and the job needs in-edges too, a wide frontier is pulled instead.
  template <class Operator>
  void push(const Operator& along) {
    detail::EdgeOperator<T> erased{.context = &along};
    erased.push = [](const void* context, const detail::Wave<T>& wave) {
      const Operator& own = *static_cast<const Operator*>(context);
      wave.shared ? detail::push_wave<true>(wave, own) : detail::push_wave<false>(wave, own);
    };
    if constexpr (!std::is_invocable_v<Operator, T, double>) {
      static_assert(std::is_invocable_r_v<T, Operator, T>,
                    "the kernel of a push takes a value, or a value and a weight");
      erased.offer = [](const void* context, T value) -> T {
        return (*static_cast<const Operator*>(context))(value);
      };
    }
#ifdef UNDERSTUDY_DEVICE_CODE
    erased.push_on_device = [](const void* context, const detail::DeviceWave<T>& wave) {
      detail::launch(wave.threads,
                     detail::PushEdge<T, Operator>{wave, *static_cast<const Operator*>(context)});
    };
#endif
    advance(erased);
  }

  /// Whether the last superstep left the frontier empty. Every worker gets the same answer.
  bool settled() const;

  /// The value of each of this worker's vertices.
  View<const T> read() const;

  /// What `output.write(frontier)` does: a row for each vertex, with `inf` if it is unreached.
  void write_to(Output& output) const;

 private:
  void advance(const detail::EdgeOperator<T>& along);

  std::unique_ptr<engine::FrontierState<T>> spread_;
};

}  // namespace understudy
