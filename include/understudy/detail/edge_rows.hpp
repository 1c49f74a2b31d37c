// A worker's edges, as the templates of the graph kernels see them.
#pragma once

#include <cstdint>

#include "understudy/detail/edge_weights.hpp"
#include "understudy/kernel.hpp"

namespace understudy {

class GraphActor;

/// One of this worker's vertices. They count from 0, in the order of their ids.
using Vertex = std::uint32_t;

namespace detail {

/// Vertex v has the edges from `offsets[v]` to before `offsets[v + 1]`. Their other ends are places
/// among the vertices that the worker knows: its own, and their neighbours.
struct EdgeRows {
  const std::uint64_t* offsets = nullptr;  ///< Null if the job did not ask for these edges.
  const std::uint32_t* ends = nullptr;
  EdgeWeights weights;
};

/// The types for which the graph kernels are compiled.
template <class T>
inline constexpr bool kIsVertexNumber =
    std::is_same_v<T, double> || std::is_same_v<T, float> || std::is_same_v<T, std::int64_t> ||
    std::is_same_v<T, std::int32_t>;

}  // namespace detail
}  // namespace understudy
