#include "benchmarks/child_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "base/files/mapped_file.hpp"
#include "benchmarks/measure.hpp"
#include "reports/text.hpp"
#include "runs/launch/request.hpp"
#include "understudy/errors.hpp"

namespace understudy::harness {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::size_t kShownLogBytes = 2000;

std::vector<std::string> command_for(const RunTemplate& shared, const Setting& setting,
                                     const fs::path& folder, const ChildRun& run) {
  // This path is the running build, even if the file is replaced between two turns.
  std::vector<std::string> command{"/proc/self/exe", "run"};
  std::ranges::copy(shared.words, std::back_inserter(command));
  std::ranges::copy(setting.words(), std::back_inserter(command));
  command.insert(command.end(),
                 {"--no-registry", "--quiet", "--run-dir", folder / "run", "--report",
                  folder / "report.json", "--events", folder / "events.jsonl", "-o", run.result});
  for (const std::string& name : shared.further_outputs) {
    const fs::path file = run.outputs / fmt::format("output-{}.{}", name, shared.format);
    command.insert(command.end(), {"--output", name + "=" + file.native()});
  }
  return command;
}

[[noreturn]] void fail(const Setting& setting, int status, const Json& report,
                       const fs::path& log) {
  using engine::RunStatus;
  std::string cause;
  if (report.contains("error") && report.at("error").is_string()) {
    cause = report.at("error");
  } else {
    const engine::MappedFile file(log);
    const std::string_view text = file.text();
    cause = fmt::format("it ended with status {}\n{}", status,
                        text.substr(text.size() - std::min(text.size(), kShownLogBytes)));
  }
  if (status == exit_status(RunStatus::kRefused)) throw InputError(cause);
  if (status == exit_status(RunStatus::kUnavailable)) throw engine::Unavailable(cause);
  throw FatalError(fmt::format("a run with {} failed: {}", setting.describe(), cause));
}

Work work_in(const Json& report) {
  const Json& figures = report.at("result");
  for (const char* unit : {"edges", "rows"}) {
    if (figures.contains(unit) && figures.at(unit).is_number()) return {figures.at(unit), unit};
  }
  // A short result, such as the coefficients of a model, is no measure of the work.
  const char* unit = report.at("rows") > report.at("supersteps") ? "rows" : "supersteps";
  return {report.at(unit), unit};
}

ChildRun::Failure failure_in(const Json& event, std::int64_t pid) {
  using enum engine::FailureKind;
  using engine::Phase;
  const Json& phase = event.at("phase");
  const bool of_process =
      std::ranges::any_of(std::array{kKilled, kFrozen, kCrashed, kHung, kDeviceFailed},
                          [&](auto kind) { return event.at("kind") == engine::name_of(kind); });
  return {.worker = event.at("worker"),
          .place = {phase == "load"      ? Phase::kLoad
                    : phase == "compute" ? Phase::kCompute
                                         : Phase::kFinish,
                    event.at("superstep")},
          .cause = event.at("cause"),
          .process = of_process ? pid : 0};
}

// The report has neither the device that `auto` chose nor the process that a failure was in.
void read_events(const fs::path& file, ChildRun& run) {
  run.layout.device = "cpu";
  std::map<std::uint32_t, std::int64_t> pids;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const std::string_view name = engine::event_name(line);
    if (name != "worker_started" && name != "worker_failed") continue;
    const Json event = Json::parse(line);
    std::int64_t& pid = pids[event.at("worker")];
    if (name == "worker_failed") {
      run.failures.push_back(failure_in(event, pid));
      continue;
    }
    pid = event.at("pid");
    if (event.at("device") != "cpu") run.layout.device = "cuda";
  }
}

void read_report(const Json& report, ChildRun& run) {
  run.figures = report.at("result").dump();
  run.layout = {static_cast<std::uint32_t>(report.at("workers").size()), report.at("processes"),
                report.at("threads")};
  run.work = work_in(report);
  run.supersteps = report.at("supersteps");
  for (const Figure figure : {kLoad, kCompute, kWrite}) {
    run.seconds[figure] = report.at("seconds").at(kFigureNames[figure]);
  }
  for (const std::string warning : report.at("warnings")) {
    // The list of bad records will be gone by the time that the warning is read.
    run.warnings.push_back(warning.substr(0, warning.find("; see " + run.outputs.native())));
  }
}

double to_microseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }

}  // namespace

ChildRun run_child(const RunTemplate& shared, const Setting& setting, const fs::path& folder,
                   bool measure_memory) {
  ChildRun run{.outputs = folder / "outputs"};
  run.result = run.outputs / ("result." + shared.format);
  remove_all(folder);
  create_directories(run.outputs);
  const benchmarks::Cost cost = benchmarks::run_program(
      {command_for(shared, setting, folder, run), folder / "log", measure_memory, shared.stop});
  if (shared.stop.stop_requested()) throw Stopped();

  const Json report = Json::parse(std::ifstream(folder / "report.json"), nullptr, false);
  if (cost.exit_status != 0 || !report.contains("status") || report.at("status") != "succeeded") {
    fail(setting, cost.exit_status, report, folder / "log");
  }
  read_report(report, run);
  read_events(folder / "events.jsonl", run);
  run.seconds[kWhole] = to_microseconds(cost.wall_seconds);
  run.seconds[kCpu] = to_microseconds(cost.cpu_seconds);
  run.peak_bytes = cost.peak_bytes;
  return run;
}

}  // namespace understudy::harness
