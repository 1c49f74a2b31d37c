// What a GPU reaches without Understudy. Both run on device 0, and throw on any error.
#pragma once

#include <cstddef>

#include "benchmarks/suite/plain_graph.hpp"

namespace understudy::benchmarks {

/// Seconds for `rounds` products of the graph's CSR matrix with a vector, in doubles, by the faster
/// of cuSPARSE's two algorithms. That is less than PageRank does, which also sums and scales.
double time_spmv_loop(const PlainGraph& graph, int rounds);

/// Bytes read and written a second, in copying `bytes` within the device.
double copy_bandwidth(std::size_t bytes);

}  // namespace understudy::benchmarks
