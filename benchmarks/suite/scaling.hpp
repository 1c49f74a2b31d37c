// What grows, and what shrinks, as a run is spread wider. Both run PageRank and check its result.
#pragma once

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

/// The memory of the largest worker, with one worker to a process.
void measure_memory(const Settings& settings);

/// The root's messages and bytes in a superstep, with 16 workers on each node, all on loopback.
void measure_traffic(const Settings& settings);

}  // namespace understudy::benchmarks
