#include "benchmarks/suite/runner.hpp"

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace understudy::benchmarks {

namespace fs = std::filesystem;

Runner::Runner(const Path& parent, std::string program, int cores)
    : program_(std::move(program)), cores_(cores) {
  fs::create_directories(parent);
  std::string name = fs::absolute(parent) / "scratch-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), name);
  }
  scratch_ = name;
  sweep();
  ::setenv("UNDERSTUDY_HOME", (scratch_ / "home").c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
}

Runner::~Runner() {
  std::error_code ignored;
  fs::remove_all(scratch_, ignored);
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

Reading Runner::program(const Words& command, bool weighed) const {
  sweep();
  const Cost cost = measure({.command = command, .log = file("log"), .weighed = weighed});
  Reading reading{{"whole", cost.wall_seconds}};
  if (weighed) reading["peak MB"] = static_cast<double>(cost.peak_bytes) / 1e6;
  return reading;
}

Reading Runner::understudy(const Run& run) const {
  const std::string cores = std::to_string(cores_);
  const Words layout{"--workers", cores, "--processes", cores, "--threads", "1", "--device", "cpu"};
  const Words files{"--run-dir",         file("run"), "--report",
                    file("report.json"), "-o",        file(run.result)};
  const Words start{run.program.empty() ? program_ : run.program, "run"};
  Reading reading = program(start + run.job + layout + files + run.options, run.weighed);
  const auto report = nlohmann::json::parse(std::ifstream(file("report.json"))).flatten();
  for (const auto& item : report.items()) {
    if (item.value().is_number()) reading[item.key()] = item.value();
  }
  reading["load"] = reading.at("/seconds/load");
  reading["compute"] = reading.at("/seconds/compute");
  return reading;
}

}  // namespace understudy::benchmarks
