#include "cli/commands/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "base/files/atomic_file.hpp"
#include "base/files/paths.hpp"
#include "benchmarks/baseline.hpp"
#include "benchmarks/harness.hpp"
#include "benchmarks/results_file.hpp"
#include "benchmarks/results_plot.hpp"
#include "benchmarks/results_table.hpp"
#include "cli/options/bench_options.hpp"
#include "cli/options/run_options.hpp"
#include "cli/options/values.hpp"
#include "cli/output/printer.hpp"
#include "cli/output/whole_file.hpp"
#include "cli/signals.hpp"
#include "reports/text.hpp"
#include "runs/directory/state_folder.hpp"
#include "runs/inputs/staged_inputs.hpp"
#include "runs/launch/resolve.hpp"
#include "runs/registry/named_inputs.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;
using harness::Results;

constexpr std::uint32_t kMostTurns = 10'000;
constexpr double kDefaultTolerance = 1e-6;
constexpr std::array kResultFormats{"tsv", "csv", "jsonl", "npy", "json"};  // As in `ResultFormat`.

/// The targets of the table, --json and --plot. Construction checks that they can be written.
class ResultsFiles {
 public:
  ResultsFiles(const Arguments& arguments, const JobDescription& job) : job_(job) {
    if (const std::string expected = path(arguments, "--expect"); !expected.empty()) {
      taken_.push_back(expected);
    }
    // --json comes before --baseline is reserved, so new results may overwrite the baseline.
    add(path(arguments, "--json"), harness::json_of);
    if (const std::string baseline = path(arguments, "--baseline"); !baseline.empty()) {
      taken_.push_back(baseline);
    }
    const fs::path plot = path(arguments, "--plot");
    const bool is_svg = plot.extension() == ".svg";
    if (!is_svg && plot.has_extension() && !plot.extension().native().starts_with(".htm")) {
      OptionText{"--plot", plot}.refuse("a name that ends in .html or .svg");
    }
    add(plot, is_svg ? harness::svg_of : harness::page_of);
    if (!has_standard_output_) add("-", harness::text_of);
  }

  // The table comes first, so that the user sees the results even if a file cannot be written.
  void write(const Results& results, const std::stop_token& stop) {
    for (ResultsFile& file : files_) {
      const auto source = [&](const ByteSink& sink) { sink(file.text_of(results)); };
      if (!write_whole(file.target, source, stop)) throw harness::Stopped();
    }
  }

 private:
  using TextOf = std::string (*)(const Results&);
  struct ResultsFile {
    ResultsFile(const fs::path& file, const JobDescription& job, TextOf text)
        : target(file, job), text_of(text) {}
    ResultTarget target;
    TextOf text_of;
  };

  void add(const fs::path& file, TextOf text_of) {
    if (file.empty()) return;
    const ResultTarget& target = files_.emplace_front(file, job_, text_of).target;
    const bool is_standard_output = follow(file).descriptor == STDOUT_FILENO;
    const auto is_this = [&](const fs::path& other) { return same_regular_file(file, other); };
    if (is_standard_output ? std::exchange(has_standard_output_, true)
                           : std::ranges::any_of(taken_, is_this)) {
      throw InputError(
          fmt::format("{} is named for two purposes; use separate files", target.name()));
    }
    taken_.push_back(file);
  }

  const JobDescription& job_;
  std::vector<fs::path> taken_;
  bool has_standard_output_ = false;
  std::list<ResultsFile> files_;
};

void require(const Arguments& arguments, const std::string& option, const std::string& other) {
  if (arguments.last(option) && !arguments.last(other))
    throw InputError(option + " needs " + other);
}

// Validates the options that all runs share as `run` would, before any run starts.
JobDescription describe_runs(const detail::JobType& type, Job& job, const Arguments& arguments) {
  const Arguments shared({.options = run_options(job)}, shared_words(job, arguments));
  RunRequest request = read_request(type, job, shared);
  request.inputs = read_inputs(job, arguments);
  resolve_inputs(request.inputs, false);
  for (const std::string& name : arguments.all("--with-output")) request.outputs[name] = name;
  return describe_job(request);
}

/// The constructor reports every error that can be found without running the job.
class BenchCall {
 public:
  BenchCall(const detail::JobType& type, Job& job, const Arguments& arguments)
      : job_(job),
        arguments_(arguments),
        combinations_(harness::combine(read_sweep(arguments))),
        described_(describe_runs(type, job, arguments)),
        files_(arguments, described_) {
    read_turns();
    read_expected();
    read_baseline();
  }

  int execute(const std::stop_token& stop) {
    Results results = measure(stop);
    for (const std::string& why : combinations_.left_out) {
      results.notes.push_back("Left out " + why + ".");
    }
    if (baseline_) baseline_->compare(results);
    files_.write(results, stop);
    if (!max_regression_) return 0;
    const std::vector<std::string> regressions = harness::regressions(results, *max_regression_);
    for (const std::string& regression : regressions) say("regression with " + regression);
    return regressions.empty() ? 0 : exit_status(RunStatus::kFailed);
  }

 private:
  void read_turns() {
    plan_.settings = combinations_.settings;
    plan_.repeats = given_count(arguments_, "--repeats", 1, kMostTurns).value_or(plan_.repeats);
    plan_.warmup = given_count(arguments_, "--warmup", 0, kMostTurns).value_or(plan_.warmup);
    plan_.measures_memory = !arguments_.flag("--no-memory");
    plan_.on_turn = [quiet = arguments_.flag("--quiet"),
                     count = plan_.settings.size()](const std::string& turn) {
      if (!quiet) say(fmt::format("{}, with {}", turn, count_text(count, "setting", "settings")));
    };
  }

  void read_expected() {
    require(arguments_, "--expect-tolerance", "--expect");
    const std::string file = path(arguments_, "--expect");
    ResultFormat format = result_format_for(file);
    if (is_columnar(format)) throw InputError("--expect cannot be a Parquet file; save it as .tsv");
    if (!file.empty()) {
      const auto tolerance = given(arguments_, "--expect-tolerance");
      plan_.expected =
          &expected_.emplace(file, tolerance ? tolerance->real(0, 1) : kDefaultTolerance);
      if (expected_->is_array()) format = ResultFormat::kNumpy;
    }
    const auto named = given(arguments_, "--result-format");
    plan_.shared.format = kResultFormats.at(named ? named->choice({"tsv", "csv", "jsonl", "npy"})
                                                  : static_cast<std::size_t>(format));
  }

  void read_baseline() {
    require(arguments_, "--max-regression", "--baseline");
    if (const auto text = given(arguments_, "--max-regression")) {
      max_regression_ = text->percentage() / 100;
      if (plan_.repeats < harness::kLeastSamples) {
        throw InputError(fmt::format("--max-regression needs {} repeats or more to rule out noise",
                                     harness::kLeastSamples));
      }
    }
    if (const std::string file = path(arguments_, "--baseline"); !file.empty()) {
      baseline_.emplace(file, described_.name, plan_.settings, max_regression_.has_value());
    }
  }

  Results measure(const std::stop_token& stop) {
    // Logs and checkpoints are part of a run's time, so default to the disk that a run would use.
    const std::string parent = path(arguments_, "--run-dir");
    const ScratchFolder scratch(parent.empty() ? state_folder() : fs::path(parent), "--run-dir");
    copy_pipes(scratch, stop);
    complete_template(stop);
    Results results = run_turns(scratch);
    results.subject = {described_.name, options_text(), input_bytes(described_).value_or(0),
                       harness::describe_machine()};
    return results;
  }

  // A message about a pipe should not name its copy, which the user will never see.
  Results run_turns(const ScratchFolder& scratch) {
    try {
      return harness::run_benchmark(plan_, scratch);
    } catch (const InputError& error) {
      const std::string message = error.what();
      for (const auto& [name, hash] : described_.piped) {
        const std::string& copy = described_.inputs.at(name);
        if (!message.starts_with(copy)) continue;
        throw InputError(described_.setups.at(name).name + message.substr(copy.size()));
      }
      throw;
    }
  }

  // A pipe can be read only once, so the runs read a copy.
  void copy_pipes(const ScratchFolder& scratch, const std::stop_token& stop) {
    for (auto& [name, input] : described_.inputs) {
      if (!described_.piped.contains(name)) continue;
      const fs::path copy = scratch / ("piped-" + name);
      AtomicFile file(copy, {"a pipe is copied there, so name a --run-dir with room"});
      const auto take = [&](std::string_view bytes) {
        file.append(bytes);
        return true;
      };
      read_pipe(std::exchange(input, copy), take, [&] { return stop.stop_requested(); });
      file.publish();
    }
  }

  void complete_template(const std::stop_token& stop) {
    std::vector<std::string>& words = plan_.shared.words;
    words = shared_words(job_, arguments_);
    words.insert(words.begin(), described_.name);
    for (const auto& [name, input] : described_.inputs) {
      words.insert(words.end(), {"--input", fmt::format("{}={}", name, input)});
    }
    // Under srun or mpirun, each run would otherwise wait for the other ranks to join it.
    const auto takes_nodes = [](const Option& option) { return option.name == "--nodes"; };
    if (std::ranges::none_of(job_options(job_), takes_nodes)) words.emplace_back("--nodes=1");
    for (const auto& [name, shape] : described_.results) {
      if (!name.empty()) plan_.shared.further_outputs.push_back(name);
    }
    plan_.shared.stop = stop;
  }

  std::string options_text() const {
    std::vector<std::string> words = arguments_.all("INPUT");
    for (const char* option : {"--input", "--with-output"}) {
      for (const std::string& text : arguments_.all(option))
        words.insert(words.end(), {option, text});
    }
    std::ranges::copy(shared_words(job_, arguments_), std::back_inserter(words));
    if (plan_.shared.format != kResultFormats.front()) {
      words.insert(words.end(), {"--result-format", plan_.shared.format});
    }
    std::ranges::transform(words, words.begin(), shell_word);
    return fmt::to_string(fmt::join(words, " "));
  }

  Job& job_;
  const Arguments& arguments_;
  harness::Combinations combinations_;
  JobDescription described_;
  ResultsFiles files_;
  harness::Plan plan_;
  std::optional<harness::ExpectedResult> expected_;
  std::optional<harness::Baseline> baseline_;
  std::optional<double> max_regression_;
};

int stopped() {
  say("stopped; no times are reported");
  return exit_status(RunStatus::kStopped);
}

}  // namespace

int bench_command(const std::string& command, const detail::JobType& type, Words words) {
  const std::unique_ptr<Job> job = type.make();
  const auto arguments =
      parse_or_help({command, type.summary, bench_options(*job), bench_footer()}, words);
  if (!arguments) return 0;
  BenchCall call(type, *job, *arguments);
  std::stop_source stop;
  const StopSignals signals([&] { stop.request_stop(); });
  try {
    return call.execute(stop.get_token());
  } catch (const harness::Stopped&) {
    return stopped();
  } catch (const StoppedBeforeStart&) {
    return stopped();
  }
}

}  // namespace understudy::engine
