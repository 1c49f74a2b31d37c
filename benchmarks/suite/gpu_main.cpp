// PageRank against cuSPARSE, and heat against a copy, on one GPU.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "benchmarks/generators.hpp"
#include "benchmarks/measure.hpp"
#include "benchmarks/suite/contenders.hpp"
#include "benchmarks/suite/gpu_baselines.hpp"

namespace understudy::benchmarks {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kFewSweeps = 50;
constexpr std::size_t kManySweeps = 550;

void print_row(const char* name, const Samples& samples) {
  fmt::print("{:44}{}\n", name, samples.describe());
}

void print_ratio(const char* name, double ratio, const char* target) {
  fmt::print("{:44}{:<8.2f}target: {}\n", name, ratio, target);
}

void compare_with_spmv(const Settings& settings) {
  Contenders contenders(settings);
  contenders.plain_loop("pagerank");
  Samples tolerant;
  Samples bare;
  Samples spmv;
  for (int turn = 0; turn < settings.turns; ++turn) {
    tolerant.add(contenders.understudy({"--device", "cuda"}).compute);
    bare.add(contenders.understudy({"--device", "cuda", "--recovery", "off"}).compute);
    spmv.add(time_spmv_loop(contenders.graph(), settings.rounds));
  }
  print_row("pagerank", tolerant);
  print_row("pagerank --recovery off", bare);
  print_row("cuSPARSE", spmv);
  print_ratio("cuSPARSE / pagerank", spmv.median() / tolerant.median(), "at least 1");
  print_ratio("pagerank / --recovery off", tolerant.median() / bare.median(), "at most 1.1");
}

// The middle column is further from the sides than heat travels, so it is that of a line.
void check_field(const fs::path& path, std::size_t size, std::size_t sweeps) {
  std::vector<double> line(size + 2);
  line[0] = 1;
  for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
    const std::vector<double> old = line;
    for (std::size_t at = 1; at <= size; ++at) {
      line[at] = 0.25 * ((old[at - 1] + old[at + 1]) + (old[at] + old[at]));
    }
  }
  std::ifstream file(path, std::ios::binary);
  for (std::size_t row = 0; row < size; ++row) {
    double cell = -1;
    file.seekg(-static_cast<std::streamoff>(((size - row) * size - size / 2) * sizeof cell),
               std::ios::end);
    file.read(reinterpret_cast<char*>(&cell), sizeof cell);
    if (cell != line[row + 1])
      throw std::runtime_error(fmt::format("heat is wrong in row {}", row));
  }
}

// A difference of two runs, which leaves out the field's way to the device.
double time_sweep(const Settings& settings, const fs::path& folder, std::size_t size,
                  const char* recovery) {
  const auto compute = [&](std::size_t sweeps) -> double {
    time_program({settings.program, "run", "heat", "--size", std::to_string(size), "--iterations",
                  std::to_string(sweeps), "--device", "cuda", "--workers", "1", "--recovery",
                  recovery, "--run-dir", folder / "run", "--report", folder / "report.json", "-o",
                  folder / "field.npy"},
                 folder / "log");
    check_field(folder / "field.npy", size, sweeps);
    return nlohmann::json::parse(std::ifstream(folder / "report.json")).at("seconds").at("compute");
  };
  return (compute(kManySweeps) - compute(kFewSweeps)) / (kManySweeps - kFewSweeps);
}

void compare_with_copy(const Settings& settings, const fs::path& folder, std::size_t size) {
  const std::size_t bytes = size * size * sizeof(double);
  const double gigabytes = 2e-9 * static_cast<double>(bytes);
  fmt::print("{0} by {0} cells; GB read and written a second\n", size);
  Samples tolerant;
  Samples bare;
  Samples copy;
  for (int turn = 0; turn < settings.turns; ++turn) {
    tolerant.add(gigabytes / time_sweep(settings, folder, size, "confined"));
    bare.add(gigabytes / time_sweep(settings, folder, size, "off"));
    copy.add(1e-9 * copy_bandwidth(bytes));
  }
  print_row("heat", tolerant);
  print_row("heat --recovery off", bare);
  print_row("a copy within the device", copy);
  print_ratio("heat / copy", tolerant.median() / copy.median(), "at least 0.8");
  print_ratio("time of heat / --recovery off", bare.median() / tolerant.median(), "at most 1.1");
}

int run(int argc, char** argv) {
  Settings settings{.program = UNDERSTUDY_PROGRAM, .cores = 1, .turns = 3};
  fs::path folder;
  unsigned scale = 24;
  std::size_t size = 16384;
  CLI::App app("Compares Understudy on one GPU with cuSPARSE and with a copy");
  app.option_defaults()->always_capture_default();
  app.add_option("folder", folder, "For up to 7 GB of files")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("--program", settings.program, "The understudy program");
  app.add_option("--scale", scale, "Of the Kronecker graph")->check(CLI::Range(1, 25));
  app.add_option("--size", size, "Of the plate")->check(CLI::Range(2048, 65536));
  app.add_option("--turns", settings.turns)->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  settings.graph = folder / "kronecker.el";
  write_kronecker(settings.graph, scale, 16, 1, false);
  compare_with_spmv(settings);
  compare_with_copy(settings, folder, size);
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
