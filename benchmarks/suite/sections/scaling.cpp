// Sizes at which a cost that grows too fast would show: a large graph, many workers, many
// supersteps.
#include <fmt/core.h>

#include "benchmarks/suite/peers/graph_peers.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

// PageRank on Kronecker graphs of scales 23 and 20. GAPBS runs once, on the larger.
void measure_large(Suite& suite) {
  const auto on = [&](const char* name, Graph& graph) {
    return Contender{name, [&suite, &graph] { return graph.run(suite.runner, {}); }};
  };
  Graph large = suite.inputs.kronecker(suite.size(23, 13));
  GraphPeers peers(suite, large);
  Contender gapbs = peers.gapbs({}, {});
  gapbs.enough_seconds = 0;
  const Comparison times =
      suite.compare(fmt::format("kronecker pagerank: {} edges against {}; seconds",
                                large.plain().edges(), suite.inputs.kron().plain().edges()),
                    kTimes, {on("large", large), on("small", suite.inputs.kron()), gapbs});
  suite.scores.score("scale 23 / scale 20, end to end", times.ratio("large", "small", "whole"),
                     at_most(11));
  suite.scores.score("scale 23, compute: GAPBS / understudy",
                     times.ratio(kGapbs, "large", "compute"), at_least(2));
}

// PageRank on a Kronecker graph of scale 17, with the same processes. The most workers run once.
void measure_workers(Suite& suite) {
  Graph graph = suite.inputs.kronecker(suite.size(17, 8));
  const auto with = [&](const char* name, int workers) {
    return Contender{name, [&suite, &graph, workers] {
                       return graph.run(suite.runner, {},
                                        {.options = {fmt::format("--workers={}", workers)}});
                     }};
  };
  Contender most = with("1,024 workers", suite.size(1024, 32));
  most.enough_seconds = 0;
  const Comparison times =
      suite.compare("kronecker pagerank by workers; seconds", kTimes,
                    {with("4 workers", 4), with("256 workers", suite.size(256, 16)), most});
  suite.scores.score("256 workers / 4, end to end",
                     times.ratio("256 workers", "4 workers", "whole"), at_most(8));
  suite.scores.score("1,024 workers / 4, end to end",
                     times.ratio("1,024 workers", "4 workers", "whole"));
}

// BFS from the second vertex of a path with shuffled ids, on which every other edge leads to
// another worker.
void measure_path(Suite& suite) {
  Graph graph = suite.inputs.shuffled_path();
  const Comparison times =
      suite.compare(fmt::format("bfs on a path of {} vertices; seconds", graph.plain().vertices()),
                    kTimes, {{kTolerant, [&] { return graph.run(suite.runner, {"bfs"}); }}});
  suite.scores.score("bfs on a shuffled path: seconds end to end", times(kTolerant, "whole"),
                     at_most(20));
}

}  // namespace understudy::benchmarks
