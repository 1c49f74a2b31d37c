// Communities and cores beside NetworKit, and betweenness from 16 sources beside GAPBS, each with
// its default settings. Modularity and cores are checked by plain loops. Betweenness is not checked
// here, since each program draws its own sources.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "benchmarks/suite/peers/debian.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

constexpr const char* kNetworKit = "NetworKit";
constexpr const char* kSerialNetworKit = "NetworKit, one thread";
constexpr const char* kSources = "16";
constexpr double kSlowPeerSeconds = 8;  // After so long a run, a peer takes no further turn.

std::vector<std::uint32_t> second_column(const std::string& path, const PlainGraph& graph) {
  std::vector<std::uint32_t> values;
  std::ifstream file(path);
  std::uint64_t id = 0;
  for (std::uint32_t value = 0; file >> id >> value;) values.push_back(value);
  if (values.size() != graph.vertices()) throw std::runtime_error("a result lacks some vertices");
  return values;
}

double modularity_of(const PlainGraph& graph, const std::vector<std::uint32_t>& community) {
  const auto ends = static_cast<double>(graph.out().ends.size());
  std::vector<double> degrees(graph.vertices());
  double inside = 0;
  for (std::size_t v = 0; v < graph.vertices(); ++v) {
    degrees.at(community[v]) += static_cast<double>(graph.out()[v].size());
    for (const std::uint32_t u : graph.out()[v]) inside += community[u] == community[v] ? 1 : 0;
  }
  for (const double degree : degrees) inside -= degree * degree / ends;
  return inside / ends;
}

// Each core number is the greatest k for which k neighbours have at least k.
double checked_degeneracy(const PlainGraph& graph, const std::vector<std::uint32_t>& core) {
  for (std::size_t v = 0; v < graph.vertices(); ++v) {
    const auto with_at_least = [&](std::uint32_t k) {
      return std::ranges::count_if(graph.out()[v], [&](std::uint32_t u) { return core[u] >= k; });
    };
    if (with_at_least(core[v]) < core[v] || with_at_least(core[v] + 1) > core[v]) {
      throw std::runtime_error(fmt::format("the core number of {} is wrong", graph.id(v)));
    }
  }
  return std::ranges::max(core);
}

Reading run_on(const Suite& suite, Graph& graph, const Words& job) {
  const Words input{graph.files().edges, "--undirected", "--self-loops=drop"};
  Reading reading = suite.runner.understudy({job + input});
  if (job[0] == "betweenness") return reading;
  const auto values = second_column(suite.runner.file("result.tsv"), graph.plain());
  const bool cores = job[0] == "kcore";
  reading["figure"] =
      cores ? checked_degeneracy(graph.plain(), values) : modularity_of(graph.plain(), values);
  if (std::abs(reading["figure"] -
               reading.at(cores ? "/result/degeneracy" : "/result/modularity")) > 1e-9) {
    throw std::runtime_error(job[0] + " reported another figure than its result has");
  }
  return reading;
}

Reading run_networkit(const Suite& suite, Graph& graph, const std::string& job, int threads) {
  const Path edges =
      made_once(Path(graph.files().edges).replace_extension(".ends"), [&](std::ostream& file) {
        const PlainGraph& plain = graph.plain();
        for (const bool sources : {true, false}) {
          for (std::uint64_t v = 0; v < plain.vertices(); ++v) {
            for (const std::uint64_t u : plain.out()[v]) {
              if (v < u) file.write(reinterpret_cast<const char*>(sources ? &v : &u), sizeof v);
            }
          }
        }
      });
  run_python(suite, "networkit_jobs.py", {edges, std::to_string(threads), job});
  return {{"compute", suite.runner.printed("seconds:")[0]},
          {"figure", suite.runner.printed("figure:")[0]}};
}

// Where cores share data slowly, NetworKit can be fastest on one thread.
void compare_with_networkit(Suite& suite, const std::string& name, Graph& graph,
                            const std::string& job) {
  const std::string missing = missing_module(suite, "networkit");
  const auto peer = [&](const char* title, int threads) {
    return Contender{title, [&, threads] { return run_networkit(suite, graph, job, threads); },
                     missing, kSlowPeerSeconds};
  };
  const Comparison times =
      suite.compare(fmt::format("{} {}; seconds, and the {}", name, job,
                                job == "kcore" ? "greatest core" : "modularity"),
                    {"compute", "figure"},
                    {{kTolerant, [&] { return run_on(suite, graph, {job}); }},
                     peer(kNetworKit, suite.runner.cores()),
                     peer(kSerialNetworKit, 1)});
  const char* faster = times.ratio(kSerialNetworKit, kNetworKit, "compute").value < 1
                           ? kSerialNetworKit
                           : kNetworKit;
  suite.scores.score(fmt::format("{} {}, compute: understudy / NetworKit at its best", name, job),
                     times.ratio(kTolerant, faster, "compute"), at_most(job == "leiden" ? 1 : 1.5));
}

void compare_with_gapbs(Suite& suite, const std::string& name, Graph& graph) {
  const Path program = Path(suite.settings.gapbs) / "bc";
  const auto run_gapbs = [&] {
    suite.runner.program({"/usr/bin/env", "OMP_NUM_THREADS=" + std::to_string(suite.runner.cores()),
                          program, "-s", "-n1", "-i", kSources, "-f", graph.files().edges});
    return Reading{{"compute", suite.runner.printed("Trial Time:")[0]}};
  };
  const bool has_gapbs = !suite.settings.gapbs.empty() && std::filesystem::exists(program);
  const Comparison times = suite.compare(
      fmt::format("{} betweenness from {} sources; seconds", name, kSources), {"compute"},
      {{kTolerant,
        [&] {
          return run_on(suite, graph, {"betweenness", "--samples", kSources});
        }},
       {"GAPBS", run_gapbs, has_gapbs ? "" : "GAPBS's bc is missing; add --gapbs"}});
  suite.scores.score(name + " betweenness, compute: understudy / GAPBS",
                     times.ratio(kTolerant, "GAPBS", "compute"), at_most(1));
}

}  // namespace

void measure_analytics(Suite& suite) {
  for (const std::string name : {"kron", "grid"}) {
    Graph& graph = name == "kron" ? suite.inputs.kron() : suite.inputs.grid();
    for (const char* job : {"leiden", "louvain", "kcore"})
      compare_with_networkit(suite, name, graph, job);
    compare_with_gapbs(suite, name, graph);
  }
}

}  // namespace understudy::benchmarks
