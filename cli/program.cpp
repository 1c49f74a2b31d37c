// The entry point behind `understudy::main`: the table of subcommands and the top-level --help.

#include "cli/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "base/files/descriptor.hpp"
#include "base/process/process_limits.hpp"
#include "cli/commands/check_command.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/join_command.hpp"
#include "cli/commands/run_command.hpp"
#include "cli/options/bench_options.hpp"
#include "cli/options/run_options.hpp"
#include "cli/output/printer.hpp"
#include "runs/launch/job_description.hpp"
#include "runs/launch/job_factory.hpp"
#include "runs/launch/run.hpp"

namespace understudy::engine {
namespace {

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

std::string list_of(Jobs jobs) {
  std::string text = "Jobs:\n";
  for (const detail::JobType& job : jobs) {
    text += fmt::format("  {:<13} {}\n", job_name(job), job.summary);
  }
  return text;
}

using JobCommand = int (*)(const std::string&, const detail::JobType&, Words);

// `general` gives the --help of the command where no job is named.
int with_job(const std::string& typed, Jobs jobs, Words words, JobCommand execute,
             CommandSyntax (*general)()) {
  const std::vector<std::string> names = job_names(jobs);
  const std::string first = words.empty() ? "" : words.front();
  if (const auto name = std::ranges::find(names, first); name != names.end()) {
    return execute(typed + " " + first, jobs[name - names.begin()], words.subspan(1));
  }
  // If the first two words are not options, the first was meant as a job.
  const bool named = !first.empty() && !first.starts_with('-');
  const bool before_input = named && words.size() > 1 && !words[1].starts_with('-');
  if (jobs.size() == 1 && !before_input) return execute(typed, jobs.front(), words);
  if (asks_for_help(first)) {
    CommandSyntax command = general();
    command.name = typed + " JOB [INPUT]";
    command.summary += "\n\n" + list_of(jobs);
    parse_or_help(command, words.first(1));
    return 0;
  }
  const std::string subcommand = typed.substr(typed.rfind(' ') + 1);
  throw InputError(fmt::format(
      "{}; the jobs are {}",
      named ? "there is no job '" + first + "'" : "name a job after '" + subcommand + "'",
      fmt::join(names, ", ")));
}

constexpr const char* kRunSummary = "Runs a job, or resumes the unfinished run of the same command";
constexpr const char* kCheckSummary =
    "Tests recovery: kills each worker at each superstep, and compares the results";
constexpr const char* kBenchSummary = "Times a job in several settings, and checks each result";

int run_a_job(const std::string& typed, Jobs jobs, Words words) {
  const JobCommand without_resume = [](const std::string& command, const detail::JobType& job,
                                       Words rest) { return run_command(command, job, rest); };
  return with_job(typed, jobs, words, without_resume, [] {
    std::vector<Option> options = common_run_options();
    std::ranges::copy(program_run_options(), std::back_inserter(options));
    return CommandSyntax{"", kRunSummary, options, fault_help()};
  });
}

int check_a_job(const std::string& typed, Jobs jobs, Words words) {
  return with_job(typed, jobs, words, check_command, [] {
    return CommandSyntax{"", kCheckSummary, common_check_options()};
  });
}

int bench_a_job(const std::string& typed, Jobs jobs, Words words) {
  return with_job(typed, jobs, words, bench_command, [] {
    return CommandSyntax{"", kBenchSummary, common_bench_options(), bench_footer()};
  });
}

int join_with_jobs(const std::string& typed, Jobs jobs, Words words) {
  const auto find_job = [jobs](const std::string& name) {
    const auto type = std::ranges::find(jobs, name, job_name);
    return type != jobs.end() ? std::optional(*type) : std::nullopt;
  };
  return join_command(typed, find_job, words);
}

template <int (*execute)(const std::string&, Words)>
int without_jobs(const std::string& typed, Jobs /*jobs*/, Words words) {
  return execute(typed, words);
}

struct Subcommand {
  std::string_view name;
  std::string_view summary;
  int (*execute)(const std::string& typed, Jobs, Words);
};

constexpr std::array kSubcommands{
    Subcommand{"run", kRunSummary, run_a_job},
    Subcommand{"check", kCheckSummary, check_a_job},
    Subcommand{"bench", kBenchSummary, bench_a_job},
    Subcommand{"new", "Creates a project for your own job", without_jobs<new_command>},
    Subcommand{"generate", "Generates a random graph or table", without_jobs<generate_command>},
    Subcommand{"inspect", "Shows how a file will be read", without_jobs<inspect_command>},
    Subcommand{"import", "Gives a file a name, for use as @NAME", without_jobs<import_command>},
    Subcommand{"runs", "Lists runs", without_jobs<runs_command>},
    Subcommand{"status", "Shows a run and its workers", without_jobs<status_command>},
    Subcommand{"logs", "Shows what happened in a run", without_jobs<logs_command>},
    Subcommand{"report", "Writes an HTML report on a run", without_jobs<report_command>},
    Subcommand{"stop", "Stops a run with a checkpoint", without_jobs<stop_command>},
    Subcommand{"resume", "Resumes a run, even after the program was rebuilt", resume_command},
    Subcommand{"replay", "Replays one worker of a failed run, for debugging", replay_command},
    Subcommand{"clean", "Removes the files of unfinished runs", without_jobs<clean_command>},
    Subcommand{"join", "Adds this host to a run", join_with_jobs},
    Subcommand{"keygen", "Creates a key for a cluster", without_jobs<keygen_command>},
    Subcommand{"devices", "Lists the GPUs, or says why none is usable", devices_command}};

// Shell completion and the man page read the lists of commands and jobs.
std::string usage(const std::string& program, Jobs jobs) {
  std::string text = fmt::format(
      "Runs bulk-synchronous jobs that survive crashes.\n\n"
      "Usage: {0} run {1} [INPUT] [-o FILE] [options]\n"
      "       {0} run {1} --help\n"
      "       {0} COMMAND --help\n"
      "       {0} --version\n\nCommands:\n",
      program, jobs.size() == 1 ? "[JOB]" : "JOB");
  for (const Subcommand& subcommand : kSubcommands)
    text += fmt::format("  {:<13} {}\n", subcommand.name, subcommand.summary);
  return text + "\n" + list_of(jobs);
}

int dispatch(const std::string& program, Jobs jobs, Words words) {
  if (words.empty()) {
    std::cerr << usage(program, jobs);
    return exit_status(RunStatus::kRefused);
  }
  const std::string& command = words.front();
  if (const auto* subcommand = std::ranges::find(kSubcommands, command, &Subcommand::name);
      subcommand != kSubcommands.end()) {
    return subcommand->execute(program + " " + command, jobs, words.subspan(1));
  }
  if (command != "--version" && !asks_for_help(command)) {
    throw InputError(fmt::format("there is no command '{}'; see '{} --help'", command, program));
  }
  std::cout << (asks_for_help(command) ? usage(program, jobs)
                                       : "understudy " UNDERSTUDY_VERSION "\n");
  return 0;
}

}  // namespace

int as_program(const std::function<int()>& command) {
  occupy_standard_streams();
  prepare_for_limits();
  try {
    return command();
  } catch (...) {
    const RunEnd end = end_by_current_exception();
    say("error: " + end.error);
    return exit_status(end.status);
  }
}

}  // namespace understudy::engine

int understudy::detail::run_program(int argc, char** argv, std::span<const JobType> jobs) {
  engine::serve_if_worker_process(jobs);
  return engine::as_program([&] {
    const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
    return engine::dispatch(std::filesystem::path(argc > 0 ? argv[0] : "understudy").filename(),
                            jobs, words);
  });
}
