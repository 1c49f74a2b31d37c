#include "cli/options/bench_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "cli/options/run_options.hpp"
#include "cli/options/values.hpp"
#include "runs/launch/worker_layout.hpp"
#include "understudy/parameter.hpp"

namespace understudy::engine {
namespace {

using harness::kAxisDefaults;
using harness::kAxisNames;

constexpr const char* kSweepGroup = "Settings (comma-separated; every combination is timed)";
constexpr const char* kTimingGroup = "Timing and checks";
constexpr const char* kResultsGroup = "Results";
constexpr const char* kEveryRunGroup = "For every run";

// The options of `run` that `bench` accepts. The others name files or would let a run skip work.
std::vector<Option> passed_on() {
  constexpr std::array<std::string_view, 11> kNames{"--top",
                                                    "--transport",
                                                    "--checkpoint-every",
                                                    "--keep-checkpoints",
                                                    "--log-budget",
                                                    "--log-memory",
                                                    "--max-restarts",
                                                    "--restart-window",
                                                    "--heartbeat-timeout",
                                                    "--superstep-timeout",
                                                    "--wrap"};
  std::vector<Option> options = common_run_options();
  std::erase_if(options,
                [&](const Option& one) { return std::ranges::count(kNames, one.name) == 0; });
  for (Option& option : options) option.group = kEveryRunGroup;
  return options;
}

// Here --repeats counts the timed runs, so the rule on repeated edges has another name.
std::string name_in_bench(const Option& option) {
  const bool is_edge_rule = option.name == "--repeats" && option.claim == Option::Claim::kYields;
  return is_edge_rule ? "--edge-repeats" : option.name;
}

std::string canonical_fault(const std::string& text) {
  std::vector<std::string> faults;
  for (const FaultSpec& fault : harness::parse_faults(text)) faults.push_back(to_string(fault));
  return faults.empty() ? kAxisDefaults[harness::kFault] : fmt::to_string(fmt::join(faults, "+"));
}

std::string canonical_value(std::size_t axis, const OptionText& item) {
  if (item.text == kAxisDefaults[axis]) return item.text;
  switch (axis) {
    case harness::kWorkers: return std::to_string(item.count(1, kMaxWorkers));
    case harness::kProcesses: return std::to_string(item.count(0, kMaxProcesses));
    case harness::kThreads: return std::to_string(item.count(1, kMaxThreads));
    case harness::kDevice: item.choice({"auto", "cpu", "cuda", "prefer-cuda"}); return item.text;
    case harness::kRecovery: item.choice({"confined", "global", "off"}); return item.text;
    default: return canonical_fault(item.text);
  }
}

std::vector<std::string> values_in(std::size_t axis, const std::string& list) {
  std::vector<std::string> values;
  std::istringstream items(list + ',');
  for (std::string item; std::getline(items >> std::ws, item, ',');) {
    const std::string value = canonical_value(axis, {std::string("--") + kAxisNames[axis], item});
    if (std::ranges::count(values, value) == 0) values.push_back(value);
  }
  return values;
}

// As in `run`, the faults of several --fault options are injected into the same run.
std::vector<std::string> read_faults(const Arguments& arguments) {
  std::vector<std::string> faults{kAxisDefaults[harness::kFault]};
  for (const std::string& list : arguments.all("--fault")) {
    std::vector<std::string> longer;
    for (const std::string& next : values_in(harness::kFault, list)) {
      for (const std::string& start : faults) {
        const std::string both = canonical_fault(fmt::format("{}+{}", start, next));
        if (std::ranges::count(longer, both) == 0) longer.push_back(both);
        if (longer.size() > harness::kMostSettings) return longer;  // `combine` refuses them.
      }
    }
    faults = std::move(longer);
  }
  return faults;
}

}  // namespace

std::vector<Option> common_bench_options() {
  constexpr auto kReserved = Option::Claim::kReserved;
  std::vector<Option> options{
      {"--workers", "W,...", "Numbers of workers, or auto", kSweepGroup, kReserved},
      {"--processes", "P,...", "Numbers of worker processes, or auto", kSweepGroup, kReserved},
      {"--threads", "T,...", "Compute threads per process, or auto", kSweepGroup, kReserved},
      {"--device", "auto|cpu|cuda|prefer-cuda,...", "Where kernels run", kSweepGroup, kReserved},
      {"--recovery", "MODE,...", "Recovery modes: confined, global or off", kSweepGroup, kReserved},
      {"--fault", "FAULT,...", "Faults to inject: none, KIND:WORKER@WHEN, or several joined by +",
       kSweepGroup, kReserved},
      {"--repeats", "N", "Timed runs of each setting (default: 5)", kTimingGroup},
      {"--warmup", "N", "Untimed runs of each setting first (default: 1)", kTimingGroup},
      {"--no-memory", "", "Skip the extra run that measures peak memory", kTimingGroup},
      {"--expect", "FILE", "Check the result against this file", kTimingGroup},
      {"--expect-tolerance", "X", "Relative tolerance for --expect (default: 1e-6)", kTimingGroup},
      {"--result-format", "FORMAT", "tsv, csv, jsonl or npy (default: that of --expect, or tsv)",
       kTimingGroup},
      {"--run-dir", "DIR", "Where to put the runs' temporary files (default: the state folder)",
       kTimingGroup, kReserved},
      {"--json", "FILE", "Write all measurements as JSON; - replaces the table", kResultsGroup},
      {"--plot", "FILE", "Write an HTML page with plots, or only the plots as .svg", kResultsGroup},
      {"--baseline", "FILE", "Compare with the --json file of an earlier benchmark", kResultsGroup},
      {"--max-regression", "P%", "Exit with 1 if the compute or whole time grows by more than P%",
       kResultsGroup},
      {"--quiet", "", "Show no progress", kResultsGroup, kReserved}};
  std::ranges::copy(passed_on(), std::back_inserter(options));
  return options;
}

std::vector<Option> bench_options(Job& job) {
  std::vector<Option> options = job_options(job);
  for (Option& option : options) option.name = name_in_bench(option);
  std::ranges::copy(common_bench_options(), std::back_inserter(options));
  if (!detail::JobAccess::all<NamedOutput>(job).empty()) {
    options.push_back(
        {"--with-output", "NAME", "Also write and check this additional output", kEveryRunGroup});
  }
  return options;
}

std::string bench_footer() {
  return "A time counts only if the result is identical to a fault-free run's.\n" + fault_help();
}

std::vector<std::string> shared_words(Job& job, const Arguments& arguments) {
  std::vector<Option> options = job_options(job);
  std::ranges::copy(passed_on(), std::back_inserter(options));
  std::vector<std::string> words;
  for (const Option& option : options) {
    if (option.name == "INPUT" || option.name == "--input") continue;
    std::optional<std::string> text = arguments.last(name_in_bench(option));
    const auto parameter = arguments.parameters().find(option.name.substr(2));
    if (option.claim == Option::Claim::kParameter && parameter != arguments.parameters().end()) {
      text = parameter->second;
    }
    if (!text) continue;
    if (option.value.empty()) {
      words.push_back(*text == "true" ? option.name : option.name + "=" + *text);
    } else {
      words.insert(words.end(), {option.name, *text});
    }
  }
  return words;
}

harness::Sweep read_sweep(const Arguments& arguments) {
  harness::Sweep sweep;
  for (std::size_t axis = 0; axis < harness::kFault; ++axis) {
    const auto list = arguments.last(std::string("--") + kAxisNames[axis]);
    sweep[axis] = values_in(axis, list.value_or(kAxisDefaults[axis]));
  }
  sweep[harness::kFault] = read_faults(arguments);
  return sweep;
}

}  // namespace understudy::engine
