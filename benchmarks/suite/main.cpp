#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>

#include <CLI/CLI.hpp>
#include <optional>

#include "benchmarks/generators.hpp"
#include "benchmarks/suite/kmeans.hpp"
#include "benchmarks/suite/load.hpp"
#include "benchmarks/suite/scaling.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

struct Shape {
  unsigned scale = 20;
  unsigned edge_factor = 16;
  std::uint64_t seed = 1;
  std::uint32_t side = 1000;
  bool weights = false;
};

void add_generators(CLI::App& app, Settings& settings, Shape& shape) {
  CLI::App* kronecker = app.add_subcommand("kronecker", "Write a Graph500 Kronecker graph");
  kronecker->add_option("--scale", shape.scale, "Bits of an id")->check(CLI::Range(1, 32));
  kronecker->add_option("--edge-factor", shape.edge_factor, "Lines for each possible id");
  kronecker->add_option("--seed", shape.seed);
  kronecker->callback([&] {
    write_kronecker(settings.graph, shape.scale, shape.edge_factor, shape.seed, shape.weights);
  });

  CLI::App* grid = app.add_subcommand("grid", "Write a square grid");
  grid->add_option("--side", shape.side)->check(CLI::Range(2, 65535));
  grid->callback([&] { write_grid(settings.graph, shape.side, shape.weights); });
  for (CLI::App* command : {kronecker, grid}) {
    command->add_flag("--weights", shape.weights, "Give each edge a weight from 1 to 255");
  }
}

void add_benchmarks(CLI::App& app, Settings& settings) {
  CLI::App* pagerank = app.add_subcommand("pagerank", "Compare PageRank with its baselines");
  pagerank->add_option("--pr-spmv", settings.pr_spmv, "GAPBS's program, which needs a .el file");
  pagerank->callback([&] { compare_pagerank(settings); });
  CLI::App* jobs = app.add_subcommand("jobs", "Compare each graph job with its baselines");
  jobs->add_option("--only", settings.jobs, "The jobs, parted by commas")
      ->delimiter(',')
      ->allow_extra_args(false);
  jobs->add_option("--cdlp-rounds", settings.cdlp_rounds)->check(CLI::PositiveNumber);
  jobs->callback([&] { compare_jobs(settings); });
  for (CLI::App* command : {pagerank, jobs}) {
    command->add_option("--grape", settings.grape, "libgrape-lite's run_app");
  }
  CLI::App* recovery = app.add_subcommand("recovery", "Measure what a killed worker costs");
  recovery->callback([&] { measure_recovery(settings); });
  CLI::App* watching = app.add_subcommand("watching", "Measure what recording a run costs");
  watching->add_option("--baseline", settings.baseline, "Another build of the understudy program");
  watching->callback([&] { measure_watching(settings); });
  CLI::App* memory =
      app.add_subcommand("memory", "Measure a worker's memory as processes are added");
  memory->callback([&] { measure_memory(settings); });
  CLI::App* nodes = app.add_subcommand("nodes", "Count the root's messages as nodes are added");
  nodes->callback([&] { measure_traffic(settings); });
  for (CLI::App* command : {memory, nodes}) {
    command->add_option("--most", settings.most, "Processes or nodes")->check(CLI::Range(2, 64));
  }
  for (CLI::App* command : {pagerank, jobs, recovery, watching, memory, nodes}) {
    command->add_option("--program", settings.program, "The understudy program");
    command->add_option("--rounds", settings.rounds)->check(CLI::PositiveNumber);
    command->add_option("--turns", settings.turns)->check(CLI::PositiveNumber);
  }
}

void add_load(CLI::App& app, Settings& settings, LoadSettings& load) {
  CLI::App* command = app.add_subcommand("load", "Compare the loading of numbers and of text ids");
  command->add_option("--folder", load.folder, "Where to write the other graphs")->required();
  command->add_option("--baseline", settings.baseline, "Another build of the understudy program");
  command->add_option("--program", settings.program, "The understudy program");
  command->add_option("--turns", settings.turns)->check(CLI::PositiveNumber);
  command->callback([&] { compare_loads(settings, load); });
}

void add_kmeans(CLI::App& app, Settings& settings, KMeansSettings& table) {
  CLI::App* kmeans = app.add_subcommand("kmeans", "Compare a k-means round with scikit-learn's");
  kmeans->add_option("folder", table.folder, "Where to write the table")->required();
  kmeans->add_option("--rows", table.rows)->check(CLI::PositiveNumber);
  kmeans->add_option("--python", table.python, "One that has scikit-learn");
  kmeans->add_option("--algorithm", table.algorithm, "scikit-learn's: lloyd or elkan");
  kmeans->add_option("--program", settings.program, "The understudy program");
  kmeans->add_option("--cores", settings.cores)->check(CLI::Range(1, 1024));
  kmeans->add_option("--rounds", settings.rounds)->check(CLI::PositiveNumber);
  kmeans->add_option("--turns", settings.turns)->check(CLI::PositiveNumber);
  kmeans->callback([&] { compare_kmeans(settings, table); });
}

int run(int argc, char** argv) {
  Settings settings{.program = UNDERSTUDY_PROGRAM};
  Shape shape;
  CLI::App app("Understudy's benchmarks, and the graphs for them");
  app.option_defaults()->always_capture_default();
  app.require_subcommand(1);
  add_generators(app, settings, shape);
  add_benchmarks(app, settings);
  LoadSettings load;
  add_load(app, settings, load);
  for (CLI::App* command : app.get_subcommands({})) {
    command->add_option("graph", settings.graph, "The edge list")->required();
    command->add_option("--cores", settings.cores)->check(CLI::Range(1, 1024));
  }
  KMeansSettings table;
  add_kmeans(app, settings, table);
  std::optional<tbb::global_control> threads;
  app.parse_complete_callback(
      [&] { threads.emplace(tbb::global_control::max_allowed_parallelism, settings.cores); });
  CLI11_PARSE(app, argc, argv);
  return 0;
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
