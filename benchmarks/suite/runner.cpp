#include "benchmarks/suite/runner.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "base/files/mapped_file.hpp"
#include "understudy/detail/array.hpp"

namespace understudy::benchmarks {

namespace fs = std::filesystem;

Runner::Runner(const Path& parent, std::string program, int cores, std::size_t warm_bytes)
    : program_(std::move(program)),
      cores_(cores),
      warm_bytes_(warm_bytes),
      scratch_(parent, "--data") {
  sweep();
  ::setenv("UNDERSTUDY_HOME", (scratch_ / "home").c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
}

void Runner::sweep() const {
  fs::remove_all(file(""));
  fs::create_directory(file(""));
}

std::vector<double> Runner::printed(const std::string& label) const {
  std::vector<double> values;
  std::string all;
  std::ifstream log(file("log"));
  for (std::string line; std::getline(log, line); all += '\n' + line) {
    if (line.starts_with(label)) values.push_back(std::stod(line.substr(label.size())));
  }
  if (values.empty()) throw std::runtime_error("a program printed no '" + label + "':" + all);
  return values;
}

// A virtual machine gives idle memory back to its host, and then takes many times as long to touch
// it. Without this, whichever program came first after a pause would pay for that alone.
void Runner::warm_memory() const {
  constexpr std::size_t kPageBytes = 4096;
  detail::Array<char> memory(warm_bytes_);
  for (std::size_t at = 0; at < memory.size(); at += kPageBytes) memory[at] = 1;
}

Reading Runner::program(const Words& command, bool measure_memory) const {
  sweep();
  warm_memory();
  const Cost cost =
      run_program({.command = command, .log = file("log"), .measure_memory = measure_memory});
  if (cost.exit_status != 0) {
    throw std::runtime_error(fmt::format("{} failed with status {}:\n{}", command[0],
                                         cost.exit_status, engine::MappedFile(file("log")).text()));
  }
  Reading reading{{"whole", cost.wall_seconds}};
  if (measure_memory) reading["peak MB"] = static_cast<double>(cost.peak_bytes) / 1e6;
  return reading;
}

Reading Runner::understudy(const Run& run) const {
  const std::string cores = std::to_string(cores_);
  const Words layout{"--workers", cores, "--processes", cores, "--threads", "1", "--device", "cpu"};
  const Words files{"--run-dir",         file("run"), "--report",
                    file("report.json"), "-o",        file(run.result)};
  const Words start{run.program.empty() ? program_ : run.program, "run"};
  Reading reading = program(start + run.job + layout + files + run.options, run.measure_memory);
  const auto report = nlohmann::json::parse(std::ifstream(file("report.json"))).flatten();
  for (const auto& item : report.items()) {
    if (item.value().is_number()) reading[item.key()] = item.value();
  }
  reading["load"] = reading.at("/seconds/load");
  reading["compute"] = reading.at("/seconds/compute");
  return reading;
}

}  // namespace understudy::benchmarks
