// What the sections of the suite share, and the sections.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "benchmarks/suite/inputs.hpp"
#include "benchmarks/suite/runner.hpp"
#include "benchmarks/suite/scoreboard.hpp"

namespace understudy::benchmarks {

inline const Words kGraphJobs{"pagerank", "bfs", "sssp", "wcc", "cdlp", "lcc"};
inline const Words kTimes{"compute", "load", "whole"};

// The names of Understudy as a contender.
inline constexpr const char* kTolerant = "understudy";
inline constexpr const char* kBare = "understudy --recovery off";

struct Settings {
  std::string data;
  std::string program;
  std::string baseline;  ///< Another build of `understudy`.
  std::string grape;     ///< libgrape-lite's `run_app`.
  std::string gapbs;     ///< The folder of its programs.
  std::string bucket;    ///< An s3:// prefix.
  std::string python = "/usr/bin/python3";
  bool no_peers = false;
  bool small = false;
  int cores = 2;
  int turns = 3;
  int most = 8;  ///< Processes, where they are added.
  Words jobs = kGraphJobs;
};

struct Suite {
  explicit Suite(Settings given);

  template <class Number>
  Number size(Number full, Number small) const {
    return settings.small ? small : full;
  }

  Comparison compare(const std::string& title, const Words& columns,
                     const std::vector<Contender>& contenders) {
    return scores.compare(title, columns, contenders, settings.turns);
  }

  /// Compares `run` with and without fault tolerance, which it is told by options, and the peers.
  Comparison compare_tolerance(const std::string& title, const Words& columns,
                               const std::function<Reading(const Words& options)>& run,
                               const std::vector<Contender>& peers = {});
  /// Adds the rows for the cost of fault tolerance in such a comparison.
  void score_tolerance(const std::string& what, const Comparison& times,
                       Target compute = at_most(1.05), Target whole = at_most(1.1));

  Settings settings;
  Runner runner;
  Inputs inputs;
  Scoreboard scores;
};

// Each is in sections/, where its file begins with its method.
void measure_kron(Suite& suite);
void measure_grid(Suite& suite);
void measure_untuned(Suite& suite);
void measure_analytics(Suite& suite);
void measure_footprint(Suite& suite);
void measure_vertex_programs(Suite& suite);
void measure_kmeans(Suite& suite);
void measure_logreg(Suite& suite);
void measure_sparse(Suite& suite);
void measure_heat(Suite& suite);
void measure_solver(Suite& suite);
void measure_training(Suite& suite);
void measure_superstep(Suite& suite);
void measure_all_reduce(Suite& suite);
void measure_startup(Suite& suite);
void measure_python(Suite& suite);
void measure_recovery(Suite& suite);
void measure_failover(Suite& suite);
void measure_growth(Suite& suite);
void measure_large(Suite& suite);
void measure_workers(Suite& suite);
void measure_path(Suite& suite);
void measure_load(Suite& suite);
void measure_watching(Suite& suite);
void measure_memory(Suite& suite);
void measure_waiting(Suite& suite);

}  // namespace understudy::benchmarks
