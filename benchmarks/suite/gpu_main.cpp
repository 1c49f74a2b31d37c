// PageRank against cuSPARSE, and heat against a copy, on one GPU.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <thread>

#include "benchmarks/generators.hpp"
#include "benchmarks/suite/gpu_baselines.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

constexpr std::size_t kFewSweeps = 50;
constexpr std::size_t kManySweeps = 550;

// The one worker loads and writes on all cores.
Words on_gpu() {
  return {"--device=cuda", fmt::format("--threads={}", std::thread::hardware_concurrency())};
}

void compare_with_spmv(Suite& suite, unsigned scale) {
  constexpr const char* kSpmv = "cuSPARSE";
  Graph graph({.edges = Path(suite.settings.data) / "kronecker.el"});
  generate_file(Kronecker{.scale = scale}, graph.files().edges);
  const GraphJob job;
  const Comparison times = suite.compare_tolerance(
      fmt::format("pagerank: {} vertices and {} edges; seconds", graph.plain().vertices(),
                  graph.plain().edges()),
      {"compute"},
      [&](const Words& options) {
        return graph.run(suite.runner, job, {.options = on_gpu() + options});
      },
      {{kSpmv, [&] {
          return Reading{{"compute", time_spmv_loop(graph.plain(), job.rounds)}};
        }}});
  suite.scores.score("cuSPARSE / pagerank", times.ratio(kSpmv, kTolerant, "compute"), at_least(1));
  suite.scores.score("pagerank: fault tolerance on / off", times.ratio(kTolerant, kBare, "compute"),
                     at_most(1.1));
}

// A difference of two runs, which leaves out the field's way to the device.
double time_sweep(const Runner& runner, std::size_t size, const Words& options) {
  const auto compute = [&](std::size_t sweeps) {
    const Words job{"heat", fmt::format("--size={}", size), fmt::format("--iterations={}", sweeps)};
    const Reading reading =
        runner.understudy({.job = job, .options = on_gpu() + options, .result = "field.npy"});
    check_field(runner.file("field.npy"), size, sweeps);
    return reading.at("compute");
  };
  return (compute(kManySweeps) - compute(kFewSweeps)) / (kManySweeps - kFewSweeps);
}

void compare_with_copy(Suite& suite, std::size_t size) {
  constexpr const char* kRate = "GB read and written a second";
  constexpr const char* kCopy = "a copy within the device";
  const std::size_t bytes = size * size * sizeof(double);
  const double gigabytes = 2e-9 * static_cast<double>(bytes);
  const Comparison rates = suite.compare_tolerance(
      fmt::format("heat: {0} by {0} cells", size), {kRate},
      [&](const Words& options) {
        return Reading{{kRate, gigabytes / time_sweep(suite.runner, size, options)}};
      },
      {{kCopy, [&] {
          return Reading{{kRate, 1e-9 * copy_bandwidth(bytes)}};
        }}});
  suite.scores.score("heat: share of the copy's bandwidth", rates.ratio(kTolerant, kCopy, kRate),
                     at_least(0.8));
  suite.scores.score("heat: fault tolerance on / off", rates.ratio(kBare, kTolerant, kRate),
                     at_most(1.1));
}

int run(int argc, char** argv) {
  Settings settings{.program = UNDERSTUDY_PROGRAM, .cores = 1, .turns = 3};
  std::string job;
  unsigned scale = 24;
  std::size_t size = 16384;
  CLI::App app("Compares Understudy on one GPU with cuSPARSE and with a copy");
  app.option_defaults()->always_capture_default();
  app.add_option("job", job, "The job to measure")
      ->required()
      ->check(CLI::IsMember({"pagerank", "heat"}));
  app.add_option("folder", settings.data, "A folder with space for 7 GB of files")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("--program", settings.program, "The understudy program");
  app.add_option("--scale", scale, "The Kronecker graph has 2^scale vertices")
      ->check(CLI::Range(1, 25));
  app.add_option("--size", size, "Cells along each side of the heat grid")
      ->check(CLI::Range(2048, 65536));
  app.add_option("--turns", settings.turns, "Runs of each contender")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  Suite suite(settings);
  job == "pagerank" ? compare_with_spmv(suite, scale) : compare_with_copy(suite, size);
  suite.scores.print_scores();
  return 0;
}

}  // namespace
}  // namespace understudy::benchmarks

int main(int argc, char** argv) {
  try {
    return understudy::benchmarks::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "understudy_gpu_benchmark: {}\n", error.what());
    return 1;
  }
}
