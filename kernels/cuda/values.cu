// The kernels that depend on the type of a vertex's value, and the table of all kernels.
//
// A frontier's queue is its marks. A wave takes every marked vertex, where the CPU would take the
// least first: a GPU has more use for the parallel work than for the edges that order would save.
#include "kernels/cuda/kernels.hpp"
#include "understudy/detail/device_folds.hpp"

namespace understudy::engine::cuda {

using detail::launch;
using detail::Lowering;

struct Least {
  UNDERSTUDY_HOST_DEVICE BucketKey operator()(BucketKey a, BucketKey b) const {
    return a < b ? a : b;
  }
};

template <class T>
class Values final : public ValueKernels<T> {
 public:
  void gather(View<const T> from, View<const std::uint32_t> places, View<T> to) const override {
    launch(
        places.size(), UNDERSTUDY_KERNEL(std::size_t at) { to[at] = from[places[at]]; });
  }

  void scatter(View<const T> from, View<const std::uint32_t> places, View<T> to) const override {
    launch(
        places.size(), UNDERSTUDY_KERNEL(std::size_t at) { to[places[at]] = from[at]; });
  }

  void pull(const DeviceLayout& layout, View<const T> values, View<T> sums) const override {
    cuda::pull(layout, values, sums);
  }

  void take_offers(const DeviceGraph& graph, Lowering<T> frontier,
                   const Updates<T>& offers) const override {
    launch(
        offers.values.size(), UNDERSTUDY_KERNEL(std::size_t at) {
          frontier.offer(graph.first_own + offers.vertex(at), offers.values[at]);
        });
  }

  // The values are copied first, so that what a wave does is free of races.
  Marked push(const DeviceGraph& graph, Lowering<T> frontier,
              void (*along)(const void*, const detail::DeviceWave<T>&), const void* context,
              std::size_t waves) const override {
    DeviceArray<std::uint64_t> starts(graph.own + std::size_t{1});
    DeviceArray<T> taken(graph.own);
    const View<std::uint64_t> counts = starts.write();
    const View<T> values = taken.write();
    const std::size_t threads =
        graph.edges < detail::kFoldThreads ? graph.edges : detail::kFoldThreads;
    for (std::size_t wave = 0; wave < waves; ++wave) {
      launch(
          counts.size(), UNDERSTUDY_KERNEL(std::size_t v) {
            counts[v] = 0;
            if (v == graph.own || frontier.marks[graph.first_own + v] == 0) return;
            counts[v] = graph.rows.offsets[v + 1] - graph.rows.offsets[v];
            values[v] = frontier.values[graph.first_own + v];
            frontier.marks[graph.first_own + v] = 0;
          });
      scan_without_waiting(counts);
      along(context, {graph.rows, starts.read(), values.data(), frontier, threads});
    }
    const SumPair marked = detail::fold_on_device(
        detail::Order::kAny, graph.known, SumPair{}, detail::Add{},
        UNDERSTUDY_KERNEL(std::size_t number)->SumPair {
          if (frontier.marks[number] == 0) return {0, 0};
          return number - graph.first_own < graph.own ? SumPair{1, 0} : SumPair{0, 1};
        });
    return {static_cast<std::size_t>(marked.first), static_cast<std::size_t>(marked.second)};
  }

  BucketKey mark_buckets(const DeviceGraph& graph, Lowering<T> frontier) const override {
    return detail::fold_on_device(
        detail::Order::kAny, graph.known, kNoBucket, Least{},
        UNDERSTUDY_KERNEL(std::size_t number)->BucketKey {
          if (frontier.marks[number] == 0) return kNoBucket;
          return frontier.marks[number] = bucket_of(frontier.values[number]);
        });
  }

  GhostValues<T> take_ghosts(const DeviceGraph& graph, Lowering<T> frontier) const override {
    GhostValues<T> ghosts;
    const std::uint32_t after = graph.first_own + graph.own;
    for (const auto& [first, end] : {std::pair(0U, graph.first_own), {after, graph.known}}) {
      const DeviceArray<std::uint32_t> places =
          marked_places({frontier.marks + first, end - first});
      for (const std::uint32_t place : places.read().get()) ghosts.numbers.push_back(first + place);
      const std::vector<T> values = take(places.read(), first, frontier).read().get();
      ghosts.values.insert(ghosts.values.end(), values.begin(), values.end());
    }
    return ghosts;
  }

  /// Unmarks the vertices at `places` from `first` on, and returns their values.
  static DeviceArray<T> take(View<const std::uint32_t> places, std::uint32_t first,
                             Lowering<T> frontier) {
    DeviceArray<T> taken(places.size());
    const View<T> values = taken.write();
    launch(
        places.size(), UNDERSTUDY_KERNEL(std::size_t at) {
          values[at] = frontier.values[first + places[at]];
          frontier.marks[first + places[at]] = 0;
        });
    return taken;
  }
};

template <class T>
const ValueKernels<T>* kernels_of() {
  static constexpr Values<T> kValues;
  return &kValues;
}

struct Trap {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t /*index*/) const {
#if defined(__CUDA_ARCH__) || !defined(__CUDACC__)
    __trap();
#endif
  }
};

void trap() { launch(1, Trap{}); }

const DeviceKernels& compiled_kernels() {
  static const DeviceKernels kKernels{count_marks,
                                      lay_out,
                                      assign_to_centres,
                                      trap,
                                      {kernels_of<double>(), kernels_of<float>(),
                                       kernels_of<std::int64_t>(), kernels_of<std::int32_t>()}};
  return kKernels;
}

}  // namespace understudy::engine::cuda
