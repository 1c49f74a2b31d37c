// The graph jobs as textbook loops over plain CSR. They are baselines, and check every result.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/suite/plain_graph.hpp"

namespace understudy::benchmarks {

/// Each vertex's value under the bundled job of that name. `rounds` is for pagerank and cdlp.
std::vector<double> run_plain_job(const std::string& job, const PlainGraph& graph, int rounds);

}  // namespace understudy::benchmarks
