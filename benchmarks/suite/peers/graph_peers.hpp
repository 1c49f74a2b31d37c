// The other programs that run the graph jobs, each at its best setting.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

inline constexpr const char* kGrape = "libgrape-lite";
inline constexpr const char* kGapbs = "GAPBS";
inline constexpr const char* kIgraph = "igraph, one thread";

/// The contenders that it gives refer to it.
class GraphPeers {
 public:
  GraphPeers(const Suite& suite, Graph& graph) : suite_(&suite), graph_(&graph) {}

  /// `--opt`, one rank, a thread for each core, on a copy of the graph without repeats and
  /// self-loops. Only the first job reads the text. The others read its own binary form, to save
  /// time, and are charged the first one's load.
  Contender grape(const GraphJob& job);
  /// Only its compute time, for which no text is read.
  Contender grape_computing(const GraphJob& job);

  /// Its middle trial of three, in floats and with no result file. In its first turn, sssp
  /// tries each of `deltas` and keeps the best.
  Contender gapbs(const GraphJob& job, std::vector<int> deltas);
  bool gapbs_has(const GraphJob& job) const;

  /// All its jobs run in one process, once, and are charged the one load. Results are checked.
  Contender igraph(const GraphJob& job);
  bool igraph_has(const GraphJob& job) const;

 private:
  Path simple_vertices() const;
  Path simple_edges(bool weights) const;
  Path renumbered_edges() const;
  std::string grape_missing() const;
  Words grape_command(const GraphJob& job) const;
  Reading run_grape(const GraphJob& job, bool reads_text) const;
  Reading run_gapbs(const GraphJob& job, int delta) const;
  void run_igraph();

  const Suite* suite_;
  Graph* graph_;
  std::string grape_reader_;  ///< The job that reads the text.
  Samples grape_loads_;
  std::optional<std::string> igraph_missing_;
  std::map<std::string, Reading> igraph_readings_;
};

}  // namespace understudy::benchmarks
