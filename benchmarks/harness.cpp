#include "benchmarks/harness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "benchmarks/run_checks.hpp"
#include "reports/text.hpp"
#include "runs/launch/worker_layout.hpp"
#include "understudy/errors.hpp"

namespace understudy::harness {
namespace {

constexpr std::size_t kMostNotes = 20;

enum class Purpose : std::uint8_t { kWarmUp, kTime, kMemory };

class Benchmark {
 public:
  Benchmark(const Plan& plan, const engine::ScratchFolder& scratch)
      : plan_(plan), scratch_(scratch), results_{.warmup = plan.warmup, .repeats = plan.repeats} {
    for (const Setting& setting : plan.settings) results_.measurements.push_back({setting});
  }

  Results run() {
    for (std::uint32_t turn = 1; turn <= plan_.warmup; ++turn) {
      take_turn(fmt::format("warm-up {} of {}", turn, plan_.warmup), Purpose::kWarmUp);
    }
    for (std::uint32_t turn = 1; turn <= plan_.repeats; ++turn) {
      take_turn(fmt::format("turn {} of {}", turn, plan_.repeats), Purpose::kTime);
    }
    if (plan_.measures_memory) take_turn("measuring memory", Purpose::kMemory);
    return std::move(results_);
  }

 private:
  // Every other turn goes backwards, so that no setting always follows the same one.
  void take_turn(const std::string& name, Purpose purpose) {
    plan_.on_turn(name);
    const std::size_t count = results_.measurements.size();
    for (std::size_t i = 0; i < count; ++i) {
      measure(results_.measurements[backwards_ ? count - 1 - i : i], purpose);
    }
    backwards_ = !backwards_;
  }

  void measure(Measurement& measured, Purpose purpose) {
    const Setting& setting = measured.setting;
    const ChildRun run =
        run_child(plan_.shared, setting, scratch_ / "turn", purpose == Purpose::kMemory);
    check(setting, run);
    if (purpose == Purpose::kMemory) measured.peak_bytes = run.peak_bytes;
    if (purpose != Purpose::kTime) return;
    if (!measured.layout.device.empty() && measured.layout.device != run.layout.device) {
      throw FatalError(fmt::format("runs with {} used different devices; choose one with --device",
                                   setting.describe()));
    }
    measured.layout = run.layout;
    measured.work = run.work;
    measured.supersteps = run.supersteps;
    for (std::size_t figure = 0; figure < kFigureNames.size(); ++figure) {
      measured.seconds[figure].add(run.seconds[figure]);
    }
    if (!setting.faults().empty()) return;
    for (const std::string& warning : run.warnings) note("A run warned: " + warning);
    if (run.failures.empty()) return;
    note(fmt::format("The times of {} include a recovery from a failure that was not injected: {}.",
                     setting.describe(), run.failures.front().cause));
  }

  void check(const Setting& setting, const ChildRun& run) {
    if (const auto fault = unfired_fault(setting.faults(), run)) {
      throw InputError(fmt::format(
          "the fault {} never struck in a run of {} with {}, so there is no recovery to time",
          to_string(*fault), engine::count_text(run.supersteps, "superstep", "supersteps"),
          setting.describe()));
    }
    const std::string difference = difference_between(reference_for(setting, run.layout), run);
    if (difference.empty()) return;
    throw FatalError(fmt::format(
        "a run with {} did not give the result of a run without faults on as many workers: {}. No "
        "time is counted; if the job is not deterministic, 'check' finds where",
        setting.describe(), difference));
  }

  // Only the worker count and the kind of device may change a result.
  const ChildRun& reference_for(Setting setting, const Layout& layout) {
    const std::string name = fmt::format("reference-{}-{}", layout.workers, layout.device);
    if (const auto known = references_.find(name); known != references_.end()) return known->second;
    setting.values[kWorkers] = std::to_string(layout.workers);
    setting.values[kDevice] = layout.device;
    setting.values[kRecovery] = "off";
    setting.values[kFault] = kAxisDefaults[kFault];
    const ChildRun& run = references_[name] =
        run_child(plan_.shared, setting, scratch_ / name, false);
    const std::string difference =
        plan_.expected != nullptr ? plan_.expected->difference_from(run.result) : "";
    if (difference.empty()) return run;
    throw FatalError(fmt::format("the result on {} ({}) is not the expected one: {}",
                                 engine::count_text(layout.workers, "worker", "workers"),
                                 layout.device, difference));
  }

  void note(const std::string& text) {
    std::vector<std::string>& notes = results_.notes;
    if (notes.size() < kMostNotes && std::ranges::count(notes, text) == 0) notes.push_back(text);
  }

  const Plan& plan_;
  const engine::ScratchFolder& scratch_;
  Results results_;
  std::map<std::string, ChildRun> references_;
  bool backwards_ = false;
};

}  // namespace

Results run_benchmark(const Plan& plan, const engine::ScratchFolder& scratch) {
  return Benchmark(plan, scratch).run();
}

std::string describe_machine() {
  std::string cores = engine::count_text(engine::usable_cores(), "core", "cores");
  std::ifstream lines("/proc/cpuinfo");
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) {
      return fmt::format("{}, {}", line.substr(colon + 2), cores);
    }
  }
  return cores;
}

}  // namespace understudy::harness
