#include "cli/bench_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "cli/run_options.hpp"
#include "cli/values.hpp"
#include "runs/machine.hpp"
#include "understudy/parameter.hpp"

namespace understudy::engine {
namespace {

using harness::kAxisDefaults;
using harness::kAxisNames;

constexpr const char* kOfSweep = "Settings (every combination of these comma lists is timed)";
constexpr const char* kOfTurns = "Turns and checks";
constexpr const char* kOfResults = "Results";
constexpr const char* kOfRuns = "For every run";

// The other options of `run` say where things go, or would let a run skip its work.
std::vector<Option> passed_on() {
  constexpr std::array<std::string_view, 10> kNames{"--top",
                                                    "--transport",
                                                    "--checkpoint-every",
                                                    "--keep-checkpoints",
                                                    "--log-budget",
                                                    "--max-restarts",
                                                    "--restart-window",
                                                    "--heartbeat-timeout",
                                                    "--superstep-timeout",
                                                    "--wrap"};
  std::vector<Option> options = common_run_options();
  std::erase_if(options,
                [&](const Option& one) { return std::ranges::count(kNames, one.name) == 0; });
  for (Option& option : options) option.group = kOfRuns;
  return options;
}

// Here --repeats counts the timed runs, so the rule on repeated edges has another name.
std::string name_in_bench(const Option& option) {
  const bool of_edges = option.name == "--repeats" && option.claim == Option::Claim::kYields;
  return of_edges ? "--edge-repeats" : option.name;
}

std::string spelt_fault(const std::string& text) {
  std::vector<std::string> drills;
  for (const Drill& drill : harness::parse_drills(text)) drills.push_back(to_string(drill));
  return drills.empty() ? kAxisDefaults[harness::kFault] : fmt::to_string(fmt::join(drills, "+"));
}

std::string spelt(std::size_t axis, const OptionText& item) {
  if (item.text == kAxisDefaults[axis]) return item.text;
  switch (axis) {
    case harness::kWorkers: return std::to_string(item.count(1, kMaxWorkers));
    case harness::kProcesses: return std::to_string(item.count(0, kMaxProcesses));
    case harness::kThreads: return std::to_string(item.count(1, kMaxThreads));
    case harness::kDevice: item.choice({"auto", "cpu", "cuda"}); return item.text;
    case harness::kRecovery: item.choice({"confined", "global", "off"}); return item.text;
    default: return spelt_fault(item.text);
  }
}

std::vector<std::string> values_in(std::size_t axis, const std::string& list) {
  std::vector<std::string> values;
  std::istringstream items(list + ',');
  for (std::string item; std::getline(items >> std::ws, item, ',');) {
    const std::string value = spelt(axis, {std::string("--") + kAxisNames[axis], item});
    if (std::ranges::count(values, value) == 0) values.push_back(value);
  }
  return values;
}

// As in `run`, the drills of several --fault options strike in the same run.
std::vector<std::string> read_faults(const Arguments& arguments) {
  std::vector<std::string> faults{kAxisDefaults[harness::kFault]};
  for (const std::string& list : arguments.all("--fault")) {
    std::vector<std::string> longer;
    for (const std::string& next : values_in(harness::kFault, list)) {
      for (const std::string& start : faults) {
        const std::string both = spelt_fault(fmt::format("{}+{}", start, next));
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
      {"--workers", "W,...", "Partitions, or auto", kOfSweep, kReserved},
      {"--processes", "P,...", "Worker processes, or auto", kOfSweep, kReserved},
      {"--threads", "T,...", "Compute threads in each process, or auto", kOfSweep, kReserved},
      {"--device", "auto|cpu|cuda,...", "Where kernels run", kOfSweep, kReserved},
      {"--recovery", "MODE,...", "confined, global or off", kOfSweep, kReserved},
      {"--fault", "DRILL,...", "none, KIND:WORKER@WHEN, or drills joined by +", kOfSweep,
       kReserved},
      {"--repeats", "N", "Timed runs of each setting (default: 5)", kOfTurns},
      {"--warmup", "N", "Runs of each before those (default: 1)", kOfTurns},
      {"--no-memory", "", "Leave out the further run that finds the peak memory", kOfTurns},
      {"--expect", "FILE", "What the result must be", kOfTurns},
      {"--expect-tolerance", "X", "The relative difference allowed (default: 1e-6)", kOfTurns},
      {"--result-format", "FORMAT", "tsv, csv, jsonl or npy (default: that of --expect, or tsv)",
       kOfTurns},
      {"--run-dir", "DIR", "Where the runs' files lie for a while (default: the state folder)",
       kOfTurns, kReserved},
      {"--json", "FILE", "All figures; with -, in place of the table", kOfResults},
      {"--plot", "FILE", "An HTML page with plots, or the plots alone as .svg", kOfResults},
      {"--baseline", "FILE", "An earlier --json to compare with", kOfResults},
      {"--max-regression", "P%", "Exit with 1 if compute or whole is slower by more than this",
       kOfResults},
      {"--quiet", "", "Show no progress", kOfResults, kReserved}};
  std::ranges::copy(passed_on(), std::back_inserter(options));
  return options;
}

std::vector<Option> bench_options(Job& job) {
  std::vector<Option> options = job_options(job);
  for (Option& option : options) option.name = name_in_bench(option);
  std::ranges::copy(common_bench_options(), std::back_inserter(options));
  if (!detail::JobAccess::all<NamedOutput>(job).empty()) {
    options.push_back(
        {"--with-output", "NAME", "Write and check this further output too", kOfRuns});
  }
  return options;
}

std::string bench_footer() {
  return "A time counts only if the result has the bytes of a run without faults.\n" + drill_help();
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
