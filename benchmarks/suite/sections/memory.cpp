// The memory of the largest worker of PageRank as processes are added, with one worker to each.
#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

Reading largest_worker(Suite& suite, int processes) {
  const Words layout{fmt::format("--workers={}", processes),
                     fmt::format("--processes={}", processes)};
  const Reading report = suite.inputs.kron().run(suite.runner, {}, {.options = layout});
  Reading most;
  const auto offer = [&](const char* name, double bytes) {
    most[name] = std::max(most[name], bytes / 1e6);
  };
  for (int worker = 0; worker < processes; ++worker) {
    const std::string figures = fmt::format("/workers/{}/figures/", worker);
    const std::string state = figures + "state_bytes/";
    double states = 0;
    for (const auto& [name, bytes] : report) states += name.starts_with(state) ? bytes : 0;
    const auto edges = report.find(state + "<graph in-edges>");
    if (edges == report.end()) throw std::runtime_error("the report names no edges");
    offer("edges", edges->second);
    offer("times processes", edges->second * processes);
    offer("other state", states - edges->second);
    offer("whole process", report.at(figures + "process_bytes"));
  }
  return most;
}

}  // namespace

void measure_memory(Suite& suite) {
  std::vector<Contender> layouts;
  for (int processes = 1; processes <= suite.settings.most; processes *= 2) {
    layouts.push_back({fmt::format("--processes {}", processes),
                       [&suite, processes] { return largest_worker(suite, processes); }});
  }
  suite.scores.compare("kron pagerank: MB of the largest worker",
                       {"edges", "times processes", "other state", "whole process"}, layouts, 1);
}

}  // namespace understudy::benchmarks
