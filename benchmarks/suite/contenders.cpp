#include "benchmarks/suite/contenders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include "benchmarks/measure.hpp"
#include "benchmarks/suite/plain_jobs.hpp"

namespace understudy::benchmarks {
namespace {

// The peers print lines such as "Trial Time:   0.58".
double printed_seconds(const std::string& log, const std::string& label) {
  std::ifstream file(log);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) return std::stod(line.substr(label.size()));
  }
  throw std::runtime_error(log + " has no '" + label + "'");
}

}  // namespace

Contenders::Contenders(Settings settings)
    : settings_(std::move(settings)), plain_(settings_.graph) {
  std::string name = std::filesystem::temp_directory_path() / "understudy-benchmark-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), name);
  }
  scratch_ = name;
  if (!settings_.grape.empty()) plain_.write(scratch_ / "graph.v", scratch_ / "graph.e");
  fmt::print("{}: {} vertices, {} edges; {} cores; seconds, median of {} turns\n", settings_.graph,
             plain_.vertices(), plain_.edges(), settings_.cores, settings_.turns);
}

Contenders::~Contenders() {
  std::error_code ignored;
  std::filesystem::remove_all(scratch_, ignored);
}

double Contenders::plain_loop(const std::string& job) {
  job_ = job;
  const Stopwatch stopwatch;
  expected_ = run_plain_job(job, plain_, rounds());
  return stopwatch.seconds();
}

Timing Contenders::understudy(const std::vector<std::string>& options,
                              const std::string& program) const {
  const std::filesystem::path folder = scratch_ / "understudy";
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);
  std::vector<std::string> command{program.empty() ? settings_.program : program, "run", job_,
                                   settings_.graph, "--undirected"};
  const auto add = [&](const char* option, const std::string& value) {
    command.insert(command.end(), {option, value});
  };
  if (job_ == "pagerank" || job_ == "cdlp") add("--iterations", std::to_string(rounds()));
  if (job_ == "bfs" || job_ == "sssp") add("--source", std::to_string(plain_.ids[plain_.source()]));
  add("--workers", std::to_string(settings_.cores));
  add("--processes", std::to_string(settings_.cores));
  add("--threads", "1");
  add("--device", "cpu");
  add("--run-dir", folder / "run");
  add("--report", folder / "report.json");
  add("-o", folder / "result.tsv");
  command.insert(command.end(), options.begin(), options.end());

  Timing timing{.whole = time_program(command, folder / "log")};
  plain_.check(folder / "result.tsv", expected_);
  const auto report = nlohmann::json::parse(std::ifstream(folder / "report.json"));
  timing.report = report.dump();
  timing.load = report.at("seconds").at("load");
  timing.compute = report.at("seconds").at("compute");
  timing.recoveries = report.at("recoveries").size();
  for (const auto& recovery : report.at("recoveries")) {
    for (const std::size_t worker : recovery.at("workers")) {
      const auto& figures = report.at("workers").at(worker).at("figures");
      timing.recovering =
          std::max(timing.recovering, figures.at("restore_seconds").get<double>() +
                                          figures.at("replay_seconds").get<double>());
    }
  }
  return timing;
}

Timing Contenders::gapbs() const {
  const std::string log = scratch_ / "pr_spmv.log";
  // One trial on the graph made symmetric, with a tolerance of 0 so that every round runs.
  const double whole = time_program(
      {"/usr/bin/env", "OMP_NUM_THREADS=" + std::to_string(settings_.cores), settings_.pr_spmv,
       "-f", settings_.graph, "-s", "-n", "1", "-t", "0", "-i", std::to_string(settings_.rounds)},
      log);
  const double compute = printed_seconds(log, "Trial Time:");
  return {.load = whole - compute, .compute = compute, .whole = whole};
}

Timing Contenders::grape() const {
  const std::string log = scratch_ / "run_app.log";
  const std::string cores = std::to_string(settings_.cores);
  const std::string source = std::to_string(plain_.ids[plain_.source()]);
  // Open MPI runs the one rank with no daemon and no network.
  const double whole = time_program({"/usr/bin/env",
                                     "OMPI_MCA_btl=self",
                                     "OMPI_MCA_pml=ob1",
                                     "OMPI_MCA_ess_singleton_isolated=1",
                                     settings_.grape,
                                     "--opt",
                                     "--app_concurrency",
                                     cores,
                                     "--load_concurrency",
                                     cores,
                                     "--vfile",
                                     scratch_ / "graph.v",
                                     "--efile",
                                     scratch_ / "graph.e",
                                     "--application",
                                     job_,
                                     "--bfs_source",
                                     source,
                                     "--sssp_source",
                                     source,
                                     "--cdlp_mr",
                                     std::to_string(rounds()),
                                     "--pr_mr",
                                     std::to_string(rounds())},
                                    log);
  return {.load = printed_seconds(log, " - load graph:"),
          .compute = printed_seconds(log, " - run algorithm:"),
          .whole = whole};
}

}  // namespace understudy::benchmarks
