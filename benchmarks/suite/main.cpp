// The benchmark suite, which `./dev bench` builds and runs.
#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>

#include <CLI/CLI.hpp>
#include <array>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

struct Section {
  const char* name;
  void (*measure)(Suite&);
  const char* summary;
};

constexpr std::array kSections{
    Section{"kron", measure_kron, "the six graph jobs on a Kronecker graph"},
    Section{"grid", measure_grid, "the same on a grid"},
    Section{"untuned", measure_untuned, "the same on a uniform directed graph with sparse ids"},
    Section{"analytics", measure_analytics,
            "communities, cores and betweenness, against NetworKit and GAPBS"},
    Section{"footprint", measure_footprint, "the six jobs' peak memory on the Kronecker graph"},
    Section{"vertex", measure_vertex_programs, "vertex programs, one of them heavy on messages"},
    Section{"kmeans", measure_kmeans, "a round, against scikit-learn"},
    Section{"logreg", measure_logreg, "with and without fault tolerance"},
    Section{"sparse", measure_sparse, "logreg on a sparse table, against scikit-learn"},
    Section{"heat", measure_heat, "against the memory's bandwidth"},
    Section{"solver", measure_solver, "conjugate gradients, against MPI"},
    Section{"training", measure_training, "minibatch gradient descent, against MPI"},
    Section{"superstep", measure_superstep, "an empty one and a small all-reduce, against MPI"},
    Section{"waiting", measure_waiting,
            "the CPU of a worker that waits; memory over many collectives"},
    Section{"allreduce", measure_all_reduce, "256 MB, against MPI"},
    Section{"startup", measure_startup, "a run on ten edges, against mpirun"},
    Section{"python", measure_python, "frames, Parquet, all-reduces and PyTorch, against peers"},
    Section{"recovery", measure_recovery, "what a killed worker costs"},
    Section{"failover", measure_failover, "what lost hosts cost, the root's among them"},
    Section{"growth", measure_growth, "ten times the edges, and ten times the supersteps"},
    Section{"large", measure_large, "PageRank on eight times the Kronecker graph, against GAPBS"},
    Section{"workers", measure_workers, "4, 256 and 1,024 workers in the same processes"},
    Section{"path", measure_path, "BFS through millions of supersteps"},
    Section{"load", measure_load, "numbers against text ids"},
    Section{"watching", measure_watching, "what recording a run costs"},
    Section{"memory", measure_memory, "a worker's memory as processes are added"}};

void add_options(CLI::App& app, Settings& settings, Words& sections, std::string& json) {
  Words names;
  std::string footer = "Sections:";
  for (const Section& section : kSections) {
    names.emplace_back(section.name);
    footer += fmt::format("\n  {:12}{}", section.name, section.summary);
  }
  app.footer(footer);
  app.add_option("section", sections, "The sections to run (default: all)")
      ->check(CLI::IsMember(names).description(""));
  app.add_option("--grape", settings.grape, "Path of libgrape-lite's run_app")
      ->check(CLI::ExistingFile);
  app.add_option("--gapbs", settings.gapbs, "The folder of GAPBS's pr_spmv, bfs, sssp, cc and bc")
      ->check(CLI::ExistingDirectory);
  app.add_option("--python", settings.python,
                 "A Python with the peers, such as NetworKit and PyTorch (default: Debian's)")
      ->check(CLI::ExistingFile);
  app.add_option("--bucket", settings.bucket,
                 "An s3:// prefix for the run directories of failover (default: a folder)");
  app.add_flag("--no-peers", settings.no_peers, "Leave out Open MPI and the peers in Python");
  app.add_option("--turns", settings.turns, "Runs of each contender (default: 3; 1 with --small)")
      ->check(CLI::Range(1, 1000));
  app.add_flag("--small", settings.small, "Use tiny inputs, to test results rather than speed");
  app.add_option("--json", json, "Write all figures to this file too");
  app.add_option("--jobs", settings.jobs, "Run only these graph jobs, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(kGraphJobs));
  app.add_option("--cores", settings.cores, "Understudy processes and peer threads (default: 2)")
      ->check(CLI::Range(1, 256));
  app.add_option("--most", settings.most,
                 "Most processes in the memory section (default: 8; 2 with --small)")
      ->check(CLI::Range(2, 64));
  app.add_option("--data", settings.data, "The folder that keeps the inputs, about 7 GB")
      ->required()
      ->take_last();
  app.add_option("--program", settings.program, "The understudy program (default: this build's)")
      ->check(CLI::ExistingFile);
  app.add_option("--baseline", settings.baseline, "A build to compare with in load and watching")
      ->check(CLI::ExistingFile);
}

// One section's failure does not cost the others' figures.
bool run_section(Suite& suite, const Section& section) {
  try {
    section.measure(suite);
    return true;
  } catch (const std::exception& error) {
    fmt::print(stderr, "understudy_benchmark: {}: {}\n", section.name, error.what());
    suite.scores.score(section.name, {.missing = "the section failed"});
    return false;
  }
}

int run(int argc, char** argv) {
  Settings settings{.program = UNDERSTUDY_PROGRAM};
  Words sections;
  std::string json;
  CLI::App app(
      "Measures Understudy against its peers and its targets. It fails for a wrong result, not for "
      "a missed target.");
  add_options(app, settings, sections, json);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (settings.small && app.count("--turns") == 0) settings.turns = 1;
  if (settings.small && app.count("--most") == 0) settings.most = 2;

  Suite suite(settings);
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, settings.cores);
  const Stopwatch stopwatch;
  fmt::print(
      "Cores: {}. Turns: {}. Figures are the median (least to most), or of one run.\n"
      "\"whole\" is from the start of a program to its exit: text file to result file.\n",
      settings.cores, settings.turns);
  bool sound = true;
  for (const Section& section : kSections) {
    if (!sections.empty() && std::ranges::count(sections, section.name) == 0) continue;
    sound = run_section(suite, section) && sound;
    // After each section, so that a bad path shows early and an interruption loses little.
    if (!json.empty()) suite.scores.write_json(json);
  }
  suite.scores.print_scores();
  fmt::print("It took {:.0f} s.{}\n", stopwatch.seconds(),
             settings.small ? " With --small, the verdicts mean nothing." : "");
  return sound ? 0 : 1;
}

}  // namespace
}  // namespace understudy::benchmarks

int main(int argc, char** argv) {
  try {
    return understudy::benchmarks::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "understudy_benchmark: {}\n", error.what());
    return 1;
  }
}
