// Union-find on a device. A parent is never greater than its child, so the root of a set is its
// least member in whatever order the threads join it, and the result has no trace of their races.
//
// A thread may read a stale parent from its cache. That is still an ancestor, and a stale root is
// found out by the compare-and-swap, which gives the true parent to go on from.
#include "kernels/cuda/kernels.hpp"

namespace understudy::engine::cuda {

using detail::launch;

struct Forest {
  /// Halves the path on its way.
  UNDERSTUDY_HOST_DEVICE std::uint32_t root(std::uint32_t member) const {
    for (;;) {
      const std::uint32_t up = parents[member];
      const std::uint32_t next = parents[up];
      if (up == next) return up;
      parents[member] = next;
      member = next;
    }
  }

  UNDERSTUDY_HOST_DEVICE void join(std::uint32_t a, std::uint32_t b) const {
    for (a = root(a), b = root(b); a != b;) {
      const std::uint32_t low = a < b ? a : b;
      const std::uint32_t high = a < b ? b : a;
      const std::uint32_t found = detail::compare_and_swap(parents[high], high, low);
      if (found == high) return;
      a = low;
      b = root(found);
    }
  }

  View<std::uint32_t> parents;
};

// No path is halved here: that could put an ancestor back where another thread has put the root.
void flatten(const View<std::uint32_t> parents) {
  launch(
      parents.size(), UNDERSTUDY_KERNEL(std::size_t member) {
        std::uint32_t up = parents[member];
        for (std::uint32_t next = parents[up]; next != up; next = parents[up]) up = next;
        parents[member] = up;
      });
}

class Components final : public ComponentKernels {
 public:
  void join_first(const DeviceGraph& graph, View<std::uint32_t> roots,
                  std::uint32_t edges) const override {
    const Forest forest{roots};
    launch(
        graph.own, UNDERSTUDY_KERNEL(std::size_t vertex) {
          const std::uint64_t first = graph.rows.offsets[vertex];
          const std::uint64_t end = graph.rows.offsets[vertex + 1];
          for (std::uint64_t edge = first; edge < end && edge < first + edges; ++edge) {
            forest.join(static_cast<std::uint32_t>(graph.first_own + vertex),
                        graph.rows.ends[edge]);
          }
        });
    flatten(roots);
  }

  void join_rest(const DeviceGraph& graph, View<std::uint32_t> roots,
                 std::uint32_t giant) const override {
    DeviceArray<std::uint32_t> outside(graph.own);
    const auto marks = outside.write();
    launch(
        graph.own, UNDERSTUDY_KERNEL(std::size_t vertex) {
          marks[vertex] = roots[graph.first_own + vertex] != giant ? 1 : 0;
        });
    const MarkedEdges edges(graph.rows, outside.read());
    const detail::EdgeRun run = edges.run();
    const Forest forest{roots};
    launch(
        run.size, UNDERSTUDY_KERNEL(std::size_t number) {
          const detail::EdgeRun::Edge edge = run[number];
          forest.join(graph.first_own + run.vertices[edge.owner], run.rows.ends[edge.place]);
        });
    flatten(roots);
  }

  GhostValues<std::int64_t> joined_ghosts(const DeviceGraph& graph, View<const std::uint32_t> roots,
                                          View<const std::int64_t> ids) const override {
    auto has_own = DeviceArray<std::uint32_t>::zeros(graph.known);
    const auto joined = has_own.write();
    launch(
        graph.own,
        UNDERSTUDY_KERNEL(std::size_t vertex) { joined[roots[graph.first_own + vertex]] = 1; });
    DeviceArray<std::uint32_t> chosen(graph.known);
    const auto marks = chosen.write();
    launch(
        graph.known, UNDERSTUDY_KERNEL(std::size_t number) {
          const bool ghost = number < graph.first_own || number >= graph.first_own + graph.own;
          marks[number] = ghost ? joined[roots[number]] : 0;
        });
    const DeviceArray<std::uint32_t> ghosts = marked_places(chosen.read());
    DeviceArray<std::int64_t> root_ids(ghosts.size());
    const auto numbers = ghosts.read();
    const auto values = root_ids.write();
    launch(
        numbers.size(),
        UNDERSTUDY_KERNEL(std::size_t at) { values[at] = ids[roots[numbers[at]]]; });
    return {numbers.get(), values.get()};
  }

  std::vector<ComponentLink> links(View<const std::uint32_t> own_roots,
                                   View<const std::int64_t> ids,
                                   const Updates<std::int64_t>& theirs) const override {
    DeviceArray<ComponentLink> all(theirs.values.size());
    const auto pairs = all.write();
    launch(
        pairs.size(), UNDERSTUDY_KERNEL(std::size_t at) {
          const std::int64_t here = ids[own_roots[theirs.vertex(at)]];
          const std::int64_t there = theirs.values[at];
          pairs[at] = here < there ? ComponentLink{here, there} : ComponentLink{there, here};
        });
    return fetch_useful(pairs);
  }

  void label(View<const std::uint32_t> own_roots, View<const std::int64_t> ids,
             std::span<const ComponentLink> links, View<std::int64_t> labels) const override {
    const DeviceArray<ComponentLink> sent(links);
    const auto forest = sent.read();
    launch(
        labels.size(), UNDERSTUDY_KERNEL(std::size_t vertex) {
          const std::int64_t id = ids[own_roots[vertex]];
          const std::size_t at = detail::last_at_most(
              forest.size(), id, [&](std::size_t link) { return forest[link].high; });
          labels[vertex] = at < forest.size() && forest[at].high == id ? forest[at].low : id;
        });
  }
};

const ComponentKernels& component_kernels() {
  static constexpr Components kComponents;
  return kComponents;
}

}  // namespace understudy::engine::cuda
