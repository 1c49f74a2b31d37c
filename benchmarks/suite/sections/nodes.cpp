// The root's messages and bytes in a superstep of PageRank as nodes of 16 workers are added, all on
// loopback. They are the difference of two runs.
#include <fmt/core.h>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

constexpr int kWorkersOnNode = 16;
constexpr int kTrafficRounds = 20;

Reading traffic(Suite& suite, int nodes) {
  std::string hosts = "localhost";
  for (int node = 1; node < nodes; ++node) hosts += ",127.0.0.1";
  // The shell stands in for ssh. With no heartbeats and checkpoints, only the barrier is left.
  const Run run{.options = {fmt::format("--workers={}", nodes * kWorkersOnNode), "--processes=1",
                            "--hosts=" + hosts, "--ssh=sh -c 'eval \"$2\"' sh",
                            "--heartbeat-timeout=1h", "--checkpoint-every=1h",
                            "--join-timeout=5m"}};
  const Reading few = suite.inputs.tenth().run(suite.runner, {"pagerank", 1}, run);
  const Reading many =
      suite.inputs.tenth().run(suite.runner, {"pagerank", 1 + kTrafficRounds}, run);
  const auto each = [&](const char* figure) {
    return (many.at(figure) - few.at(figure)) / kTrafficRounds;
  };
  return {{"messages", each("/root_traffic/messages")}, {"KB", each("/root_traffic/bytes") / 1000}};
}

}  // namespace

void measure_nodes(Suite& suite) {
  std::vector<Contender> layouts;
  for (int nodes = 1; nodes <= suite.settings.most; nodes *= 2) {
    layouts.push_back({fmt::format("{} workers on {}", nodes * kWorkersOnNode, nodes),
                       [&suite, nodes] { return traffic(suite, nodes); }});
  }
  suite.scores.compare("the root's traffic in a superstep, as nodes are added", {"messages", "KB"},
                       layouts, 1);
}

}  // namespace understudy::benchmarks
