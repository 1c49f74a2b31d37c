#include "cli/options/run_options.hpp"

#include <algorithm>
#include <limits>

#include "cli/options/read_options.hpp"
#include "cli/options/values.hpp"
#include "runs/launch/worker_layout.hpp"
#include "runs/registry/named_inputs.hpp"
#include "understudy/parameter.hpp"

namespace understudy::engine {
namespace {

using detail::JobAccess;
using detail::ParameterBase;

constexpr std::uint32_t kMaxRestarts = 1'000'000;
constexpr std::uint32_t kMaxKeptCheckpoints = 1000;
constexpr Seconds kLeastHeartbeatTimeout{0.1};

constexpr const char* kJobGroup = "The job";
constexpr const char* kOutputGroup = "Output";
constexpr const char* kLayoutGroup = "Layout";
constexpr const char* kRecoveryGroup = "Recovery";
constexpr const char* kRegistryGroup = "The registry";
constexpr const char* kSupervisionGroup = "Supervision";

RecoveryOptions read_recovery(const Arguments& arguments) {
  RecoveryOptions recovery;
  if (const auto text = given(arguments, "--recovery")) {
    recovery.mode = static_cast<RecoveryMode>(text->choice({"confined", "global", "off"}));
  }
  if (const auto text = given(arguments, "--checkpoint-every"))
    recovery.interval = text->interval();
  if (const auto text = given(arguments, "--log-budget")) recovery.log_budget_bytes = text->bytes();
  if (const auto text = given(arguments, "--log-memory")) recovery.log_memory_bytes = text->bytes();
  recovery.keep_checkpoints = given_count(arguments, "--keep-checkpoints", 1, kMaxKeptCheckpoints)
                                  .value_or(recovery.keep_checkpoints);
  recovery.keep_final = arguments.flag("--keep-final");
  if (recovery.keep_final && recovery.mode == RecoveryMode::kOff) {
    throw InputError("--keep-final needs checkpoints, so it cannot be used with --recovery off");
  }
  return recovery;
}

TreeOptions read_tree_options(const Arguments& arguments) {
  TreeOptions options{.recovery = read_recovery(arguments)};
  RestartOptions& restarts = options.restarts;
  restarts.max_restarts = given_count(arguments, "--max-restarts", 0, kMaxRestarts);
  if (const auto text = given(arguments, "--restart-window")) restarts.window = text->duration();
  if (const auto text = given(arguments, "--transport")) {
    options.transport = static_cast<Transport>(text->choice({"shared-memory", "tls"}));
  }
  if (const auto text = given(arguments, "--heartbeat-timeout")) {
    options.heartbeat_timeout = text->duration(kLeastHeartbeatTimeout);
  }
  if (const auto text = given(arguments, "--superstep-timeout")) {
    options.superstep_timeout = text->duration();
  }
  if (const auto text = given(arguments, "--wrap")) {
    if (text->text.find_first_not_of(" \t\n") == std::string::npos) text->refuse("a command");
    options.wrap = text->text;
  }
  return options;
}

Option option_for(const ParameterBase& parameter) {
  Option option{"--" + parameter.name(), "", parameter.help(), kJobGroup,
                Option::Claim::kParameter};
  if (!parameter.is_flag()) option.value = "VALUE";
  const std::string fallback = parameter.text().value_or("");
  if (!fallback.empty() && !(parameter.is_flag() && fallback == "false")) {
    option.help += " (default: " + fallback + ")";
  }
  if (parameter.is_changeable()) option.help += "; may change on resume";
  return option;
}

bool reads(Job& job) { return !JobAccess::all<Input>(job).empty(); }

template <class Declared>
std::string listed(const std::vector<Declared*>& files) {
  std::string lines;
  for (const Declared* file : files) {
    lines += "\n  " + file->name() + ": " + file->help();
    if constexpr (std::is_same_v<Declared, Input>)
      lines += file->is_optional() ? " (optional)" : "";
  }
  return lines;
}

// `kind` is "input" or "output".
template <class Paths>
void add_named_files(const Arguments& arguments, const std::string& kind, Paths& paths) {
  for (const std::string& text : arguments.all("--" + kind)) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || equals + 1 == text.size()) {
      OptionText{"--" + kind, text}.refuse("NAME=FILE");
    }
    const std::string name = text.substr(0, equals);
    if (!paths.emplace(name, text.substr(equals + 1)).second) {
      throw InputError(("the " + kind).append(" '").append(name).append("' is given twice"));
    }
  }
}

}  // namespace

std::vector<Option> common_run_options() {
  std::vector<Option> options{
      {"-o", "FILE",
       "Result file or s3:// URL: TSV, .csv, .json, .jsonl, .npy or .parquet (default: standard "
       "output)",
       kOutputGroup},
      {"--top", "K", "Write only the K largest values, largest first", kOutputGroup},
      {"--report", "FILE", "Write a JSON report, however the run ends", kOutputGroup},
      {"--events", "FILE", "Write events as they happen, as JSON lines", kOutputGroup},
      {"--quiet", "", "Show only warnings and errors", kOutputGroup},
      {"--workers", "W", "Number of workers (default: by cores and input size)", kLayoutGroup},
      {"--processes", "P", "Worker processes; 0 runs all workers in this process", kLayoutGroup},
      {"--threads", "T", "Compute threads per process", kLayoutGroup},
      {"--device", "auto|cpu|cuda|prefer-cuda", "Where kernels run (default: auto)", kLayoutGroup},
      {"--transport", "shared-memory|tls",
       "How processes exchange messages (default: shared-memory)", kLayoutGroup},
      {"--recovery", "confined|global|off",
       "After a failure: replay failed workers, roll back all, or fail (default: confined)",
       kRecoveryGroup},
      {"--checkpoint-every", "N|30s|auto",
       "Checkpoint interval, in supersteps or as a time (default: auto)", kRecoveryGroup},
      {"--keep-checkpoints", "N", "Checkpoints to keep (default: 2)", kRecoveryGroup},
      {"--log-budget", "SIZE", "Checkpoint when a worker has logged this much (default: 1G)",
       kRecoveryGroup},
      {"--log-memory", "SIZE",
       "Memory for a worker's log; the rest goes to disk (default: 32M to 256M)", kRecoveryGroup},
      {"--run-dir", "DIR", "Folder for logs and checkpoints (default: in the state folder)",
       kRecoveryGroup},
      {"--fresh", "", "Discard this command's unfinished runs and start again", kRecoveryGroup},
      {"--max-restarts", "N", "Restarts allowed per window (default: 10 without progress)",
       kSupervisionGroup},
      {"--restart-window", "TIME", "Window for --max-restarts (default: 60s)", kSupervisionGroup},
      {"--heartbeat-timeout", "TIME", "Restart a process silent for this long (default: 5s)",
       kSupervisionGroup},
      {"--superstep-timeout", "TIME", "Restart a worker whose job code runs this long",
       kSupervisionGroup},
      {"--tolerate-workers", "N|P%", "Drop up to this many workers that keep failing",
       kSupervisionGroup},
      {"--fault", "KIND:WORKER@WHEN",
       "Inject a fault to test recovery; may be repeated (see below)", kSupervisionGroup},
  };
  for (Option& option : options) option.claim = Option::Claim::kReserved;
  options.insert(
      options.end(),
      {{"--output-format", "FORMAT",
        "For outputs without an extension: tsv, csv, jsonl, npy, json, columns or parquet",
        kOutputGroup},
       {"--silent", "", "Show no messages; --events and --report still have them", kOutputGroup},
       {"--trace", "FILE", "Write the workers' timeline as a Perfetto trace", kOutputGroup},
       {"--keep-final", "", "Keep a checkpoint after success, so that 'resume' can extend the run",
        kRecoveryGroup},
       {"--wrap", "COMMAND", "Start each worker process through a command such as 'numactl -l'",
        kLayoutGroup},
       {"--name", "NAME", "Name the run; as an input, @NAME then means its latest output",
        kRegistryGroup},
       {"--cache", "", "Reuse the output of an identical run", kRegistryGroup},
       {"--skip-if-missing", "", "Exit with 0 if an input is not ready", kRegistryGroup},
       {"--no-registry", "", "Do not record this run in the registry", kRegistryGroup}});
  return options;
}

std::vector<Option> job_options(Job& job) {
  std::vector<Option> options;
  const std::vector<Input*> inputs = JobAccess::all<Input>(job);
  if (!inputs.empty()) {
    options.push_back({"INPUT", "FILE", inputs.front()->help(), kJobGroup});
    options.push_back({"--input", "NAME=FILE", "Set an input by name:" + listed(inputs), kJobGroup,
                       Option::Claim::kReserved});
  }
  for (const auto* parameter : JobAccess::all<ParameterBase>(job)) {
    options.push_back(option_for(*parameter));
  }
  if (reads(job)) std::ranges::copy(reading_options(), std::back_inserter(options));
  return options;
}

std::vector<Option> run_options(Job& job) {
  std::vector<Option> options = job_options(job);
  if (const auto outputs = JobAccess::all<NamedOutput>(job); !outputs.empty()) {
    options.push_back({"--output", "NAME=FILE", "Write an additional output:" + listed(outputs),
                       kJobGroup, Option::Claim::kReserved});
  }
  for (Option& option : common_run_options()) options.push_back(std::move(option));
  if (reads(job)) {
    options.push_back({"--bad-records", "FILE",
                       "Where to list skipped lines (default: beside the result)", kOutputGroup});
  }
  return options;
}

std::map<std::string, std::string> read_inputs(Job& job, const Arguments& arguments) {
  std::map<std::string, std::string> paths;
  const std::vector<Input*> inputs = JobAccess::all<Input>(job);
  if (inputs.empty()) return paths;
  if (const auto first = arguments.last("INPUT")) paths[inputs.front()->name()] = *first;
  add_named_files(arguments, "input", paths);
  return paths;
}

std::map<std::string, std::filesystem::path> read_outputs(const Arguments& arguments) {
  std::map<std::string, std::filesystem::path> paths;
  add_named_files(arguments, "output", paths);
  return paths;
}

RunRequest read_request(const detail::JobType& type, Job& job, const Arguments& arguments) {
  RunRequest request{.job = type,
                     .parameters = arguments.parameters(),
                     .inputs = read_inputs(job, arguments),
                     .reading = given_reading_options(arguments),
                     .bad_records = path(arguments, "--bad-records"),
                     .output = path(arguments, "-o"),
                     .outputs = read_outputs(arguments),
                     .workers = given_count(arguments, "--workers", 1, kMaxWorkers),
                     .processes = given_count(arguments, "--processes", 0, kMaxProcesses),
                     .threads = given_count(arguments, "--threads", 1, kMaxThreads),
                     .options = read_tree_options(arguments),
                     .run_folder = path(arguments, "--run-dir"),
                     .fresh = arguments.flag("--fresh"),
                     .cache = arguments.flag("--cache"),
                     .skip_if_missing = arguments.flag("--skip-if-missing")};
  for (const auto& [input, file] : request.inputs) {
    if (names_a_result(file)) request.earlier_results.insert(input);
  }
  if (const auto name = arguments.last("--name")) check_name(request.name = *name);
  if (!request.name.empty() && arguments.flag("--no-registry")) {
    throw InputError("--name needs the registry, so it cannot be used with --no-registry");
  }
  if (const auto text = given(arguments, "--device")) {
    request.device =
        static_cast<DevicePreference>(text->choice({"auto", "cpu", "cuda", "prefer-cuda"}));
  }
  if (const auto text = given(arguments, "--output-format")) {
    request.output_format = static_cast<ResultFormat>(
        text->choice({"tsv", "csv", "jsonl", "npy", "json", "columns", "parquet"}));
  }
  if (const auto text = given(arguments, "--top")) {
    request.top = text->count(1, std::numeric_limits<std::int64_t>::max());
  }
  if (const auto text = given(arguments, "--tolerate-workers")) {
    request.tolerance = text->tolerance();
  }
  for (const std::string& text : arguments.all("--fault")) {
    request.faults.push_back(parse_fault(text));
  }
  if (request.processes == 0U && !request.options.wrap.empty()) {
    throw InputError("--wrap needs worker processes, so it cannot be used with --processes 0");
  }
  return request;
}

}  // namespace understudy::engine
