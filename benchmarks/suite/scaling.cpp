#include "benchmarks/suite/scaling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "benchmarks/suite/contenders.hpp"

namespace understudy::benchmarks {
namespace {

using Json = nlohmann::json;

constexpr int kWorkersOnNode = 16;

// Per superstep, as the difference of two runs.
void print_traffic(Contenders& contenders, int nodes, int rounds) {
  std::string hosts = "localhost";
  for (int node = 1; node < nodes; ++node) hosts += ",127.0.0.1";
  const auto traffic = [&](int count) {
    contenders.set_rounds(count);
    contenders.plain_loop("pagerank");
    // The shell stands in for ssh. With no heartbeats and checkpoints, only the barrier is left.
    const Timing timing = contenders.understudy(
        {"--workers", std::to_string(nodes * kWorkersOnNode), "--processes", "1", "--hosts", hosts,
         "--ssh", "sh -c 'eval \"$2\"' sh", "--heartbeat-timeout", "1h", "--checkpoint-every", "1h",
         "--join-timeout", "5m"});
    return Json::parse(timing.report).at("root_traffic");
  };
  const Json few = traffic(1);
  const Json many = traffic(1 + rounds);
  const auto each = [&](const char* figure) {
    return (many.at(figure).get<double>() - few.at(figure).get<double>()) / rounds;
  };
  fmt::print("{:<8}{:<10}{:<10.1f}{:.0f}\n", nodes, nodes * kWorkersOnNode, each("messages"),
             each("bytes") / 1000);
}

}  // namespace

void measure_memory(const Settings& settings) {
  Contenders contenders(settings);
  contenders.plain_loop("pagerank");
  fmt::print("MB of the largest worker\n{:11}{:8}{:18}{:13}{}\n", "processes", "edges",
             "times processes", "other state", "whole process");
  for (int processes = 1; processes <= settings.most; processes *= 2) {
    const std::string count = std::to_string(processes);
    const Json report =
        Json::parse(contenders.understudy({"--workers", count, "--processes", count}).report);
    double edges = 0;
    double other = 0;
    double whole = 0;
    for (const Json& worker : report.at("workers")) {
      const Json& figures = worker.at("figures");
      double states = 0;
      for (const Json& bytes : figures.at("state_bytes")) states += bytes.get<double>();
      const double own_edges = figures.at("state_bytes").value("<graph in-edges>", 0.0);
      edges = std::max(edges, own_edges / 1e6);
      other = std::max(other, (states - own_edges) / 1e6);
      whole = std::max(whole, figures.at("process_bytes").get<double>() / 1e6);
    }
    if (edges == 0) throw std::runtime_error("the report names no edges");
    fmt::print("{:<11}{:<8.1f}{:<18.1f}{:<13.1f}{:.1f}\n", processes, edges, edges * processes,
               other, whole);
  }
}

void measure_traffic(const Settings& settings) {
  Contenders contenders(settings);
  fmt::print("for each superstep\n{:8}{:10}{:10}{}\n", "nodes", "workers", "messages", "KB");
  for (int nodes = 1; nodes <= settings.most; nodes *= 2) {
    print_traffic(contenders, nodes, settings.rounds);
  }
}

}  // namespace understudy::benchmarks
