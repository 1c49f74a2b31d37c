// A graph on disk, and runs on it whose results are checked.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/suite/plain_graph.hpp"
#include "benchmarks/suite/runner.hpp"

namespace understudy::benchmarks {

struct GraphJob {
  std::string name = "pagerank";
  int rounds = name == "cdlp" ? 10 : 20;  ///< Only for pagerank and cdlp.

  bool has_rounds() const { return name == "pagerank" || name == "cdlp"; }
  bool has_source() const { return name == "bfs" || name == "sssp"; }
  bool has_weights() const { return name == "sssp"; }
};

class Graph {
 public:
  struct Files {
    Path edges;
    Path weighted;  ///< The same edges with weights, if a job will need them.
    bool directed = false;
  };

  struct Answer {
    std::vector<double> values;
    double seconds = 0;
  };

  explicit Graph(Files files) : files_(std::move(files)) {}

  const Files& files() const { return files_; }
  std::string path_for(const GraphJob& job) const {
    return job.has_weights() ? files_.weighted : files_.edges;
  }

  // Each is worked out when it is first asked for.
  const PlainGraph& plain();
  const Answer& answer(const GraphJob& job);
  std::string source_id() { return std::to_string(plain().id(plain().source())); }

  /// Throws unless the result is the plain loop's. If `run` names a job, that one stands in for
  /// the bundled job.
  Reading run(const Runner& runner, const GraphJob& job, Run run = {});

 private:
  Files files_;
  std::optional<PlainGraph> plain_;
  std::map<std::pair<std::string, int>, Answer> answers_;
};

}  // namespace understudy::benchmarks
