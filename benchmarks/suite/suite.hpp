// The benchmarks. In each, the contenders take turns, so that all meet the same noise.
#pragma once

#include <string>
#include <vector>

namespace understudy::benchmarks {

struct Settings {
  std::string graph;     ///< As the generators write it.
  std::string program;   ///< The path of `understudy`.
  std::string pr_spmv;   ///< The path of GAPBS's program, or "".
  std::string grape;     ///< The path of libgrape-lite's `run_app`, or "".
  std::string baseline;  ///< The path of another build of `understudy`, or "".
  int cores = 2;         ///< Understudy's processes, and the others' threads.
  int rounds = 20;       ///< Of PageRank.
  int cdlp_rounds = 10;
  int turns = 5;
  int most = 32;  ///< Processes or nodes, where they are added.
  std::vector<std::string> jobs{"pagerank", "bfs", "sssp", "wcc", "cdlp", "lcc"};
};

/// PageRank with and without fault tolerance, against the plain loop, GAPBS and libgrape-lite.
void compare_pagerank(const Settings& settings);

/// Each of the graph jobs, against its plain loop and libgrape-lite.
void compare_jobs(const Settings& settings);

/// What a killed worker costs, against its own restore and replay.
void measure_recovery(const Settings& settings);

/// What the registry, the record, --trace and --metrics cost, against --no-registry and the
/// baseline.
void measure_watching(const Settings& settings);

}  // namespace understudy::benchmarks
