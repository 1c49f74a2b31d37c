// The compiled kernels of a device. All views and pointers here are the current device's, and all
// vectors and spans the host's.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "kernels/bucket_key.hpp"
#include "kernels/device.hpp"
#include "understudy/detail/device_edges.hpp"

namespace understudy::engine {

using detail::DeviceArray;

/// The in-edges, laid out for sums that need no atomics. See cuda/pull.cu.
struct DeviceLayout {
  /// Each is a thread's, and adds up one segment of a row.
  struct Segment {
    std::uint32_t length;
    std::uint32_t target;  ///< Its place in the sums.
  };

  struct Level {
    DeviceArray<Segment> segments;
    DeviceArray<std::uint64_t> slice_starts;
    DeviceArray<std::uint32_t> sources;
    DeviceArray<double> weights;
  };

  DeviceArray<std::uint32_t> slots;  ///< Where each source's value belongs.
  std::vector<Level> levels;
  std::size_t sum_count = 0;  ///< The rows, and then the parts of long rows.
};

/// Values that a worker has sent for some of this one's vertices.
template <class T>
struct Updates {
  UNDERSTUDY_HOST_DEVICE Vertex vertex(std::size_t at) const {
    return exports[places != nullptr ? places[at] : at];
  }

  const Vertex* exports;
  const std::uint32_t* places;  ///< Among those; null if the values are a dense run.
  View<const T> values;
};

/// Some ghosts by their ascending source numbers, and a value for each.
template <class T>
struct GhostValues {
  std::vector<std::uint32_t> numbers;
  std::vector<T> values;
};

/// A worker's vertices among the `known` ones, which have source numbers, and their out-edges.
struct DeviceGraph {
  detail::EdgeRows rows;
  std::uint32_t first_own;
  std::uint32_t own;
  std::uint32_t known;
  std::size_t edges;
};

/// How many vertices of a frontier have values that are still to be passed on.
struct Marked {
  std::size_t own;
  std::size_t ghosts;
};

/// The kernels of `Published` and `Frontier`.
template <class T>
class ValueKernels {
 public:
  /// `to[i] = from[places[i]]`.
  virtual void gather(View<const T> from, View<const std::uint32_t> places, View<T> to) const = 0;
  /// `to[places[i]] = from[i]`.
  virtual void scatter(View<const T> from, View<const std::uint32_t> places, View<T> to) const = 0;
  /// Sums the `values`, which lie in their slots, over each row's edges.
  virtual void pull(const DeviceLayout& layout, View<const T> values, View<T> sums) const = 0;

  /// Offers each of the values to its vertex.
  virtual void take_offers(const DeviceGraph& graph, detail::Lowering<T> frontier,
                           const Updates<T>& offers) const = 0;
  /// Unmarks the own vertices and has them push, `waves` times. Only then does it wait.
  virtual Marked push(const DeviceGraph& graph, detail::Lowering<T> frontier,
                      void (*along)(const void*, const detail::DeviceWave<T>&), const void* context,
                      std::size_t waves) const = 0;
  /// Replaces each mark by its value's bucket, and returns the least.
  virtual BucketKey mark_buckets(const DeviceGraph& graph, detail::Lowering<T> frontier) const = 0;
  /// Unmarks the ghosts, and returns those that were marked.
  virtual GhostValues<T> take_ghosts(const DeviceGraph& graph,
                                     detail::Lowering<T> frontier) const = 0;

 protected:
  ~ValueKernels() = default;
};

class DeviceKernels {
 public:
  template <class T>
  const ValueKernels<T>& of() const {
    return *std::get<const ValueKernels<T>*>(by_type);
  }

  /// How many of `marks` are not 0.
  std::size_t (*count_marks)(View<const std::uint32_t> marks);

  /// `uses[s]` is the number of edges from source s.
  DeviceLayout (*lay_out)(detail::EdgeRows rows, std::size_t count, View<const std::uint32_t> uses);

  /// See understudy/clustering.hpp.
  std::vector<double> (*assign_to_centres)(View<const double> points,
                                           std::span<const double> centres, std::size_t columns,
                                           View<std::int32_t> nearest, View<double> distance);

  /// Launches a kernel that aborts, which ruins the context.
  void (*trap)();

  std::tuple<const ValueKernels<double>*, const ValueKernels<float>*,
             const ValueKernels<std::int64_t>*, const ValueKernels<std::int32_t>*>
      by_type;
};

}  // namespace understudy::engine
