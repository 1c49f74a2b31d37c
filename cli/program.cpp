// The commands of a program that `understudy::main` makes.

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "cli/bench_options.hpp"
#include "cli/check_command.hpp"
#include "cli/commands.hpp"
#include "cli/join_command.hpp"
#include "cli/printer.hpp"
#include "cli/run_command.hpp"
#include "cli/run_options.hpp"
#include "messages/descriptor.hpp"
#include "messages/process_limits.hpp"
#include "runs/job_description.hpp"
#include "runs/run.hpp"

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
int with_job(const std::string& typed, Jobs jobs, Words words, JobCommand carry_out,
             Command (*general)()) {
  const std::vector<std::string> names = job_names(jobs);
  const std::string first = words.empty() ? "" : words.front();
  if (const auto name = std::ranges::find(names, first); name != names.end()) {
    return carry_out(typed + " " + first, jobs[name - names.begin()], words.subspan(1));
  }
  // Of two words that are no options, the first was meant as a job.
  const bool named = !first.empty() && !first.starts_with('-');
  const bool before_input = named && words.size() > 1 && !words[1].starts_with('-');
  if (jobs.size() == 1 && !before_input) return carry_out(typed, jobs.front(), words);
  if (asks_for_help(first)) {
    Command command = general();
    command.name = typed + " JOB [INPUT]";
    command.summary += "\n\n" + list_of(jobs);
    parse_or_help(command, words.first(1));
    return 0;
  }
  const std::string verb = typed.substr(typed.rfind(' ') + 1);
  throw InputError(
      fmt::format("{}; the jobs are {}",
                  named ? "there is no job '" + first + "'" : "name a job after '" + verb + "'",
                  fmt::join(names, ", ")));
}

constexpr const char* kRunSummary = "Runs a job, or resumes the unfinished run of the same command";
constexpr const char* kCheckSummary =
    "Kills each worker at each superstep, and names the first difference";
constexpr const char* kBenchSummary = "Times a job in several settings, and checks each result";

int run_a_job(const std::string& typed, Jobs jobs, Words words) {
  const JobCommand afresh = [](const std::string& command, const detail::JobType& job, Words rest) {
    return run_command(command, job, rest);
  };
  return with_job(typed, jobs, words, afresh, [] {
    std::vector<Option> options = common_run_options();
    std::ranges::copy(program_run_options(), std::back_inserter(options));
    return Command{"", kRunSummary, options, drill_help()};
  });
}

int check_a_job(const std::string& typed, Jobs jobs, Words words) {
  return with_job(typed, jobs, words, check_command, [] {
    return Command{"", kCheckSummary, common_check_options()};
  });
}

int bench_a_job(const std::string& typed, Jobs jobs, Words words) {
  return with_job(typed, jobs, words, bench_command, [] {
    return Command{"", kBenchSummary, common_bench_options(), bench_footer()};
  });
}

template <int (*carry_out)(const std::string&, Words)>
int without_jobs(const std::string& typed, Jobs /*jobs*/, Words words) {
  return carry_out(typed, words);
}

struct Verb {
  std::string_view name;
  std::string_view summary;
  int (*carry_out)(const std::string& typed, Jobs, Words);
};

constexpr std::array kVerbs{
    Verb{"run", kRunSummary, run_a_job},
    Verb{"check", kCheckSummary, check_a_job},
    Verb{"bench", kBenchSummary, bench_a_job},
    Verb{"new", "Writes a project for a job of your own", without_jobs<new_command>},
    Verb{"generate", "Writes a seeded graph or table", without_jobs<generate_command>},
    Verb{"inspect", "Says how a file will be read", without_jobs<inspect_command>},
    Verb{"import", "Gives a file a name, for use as @NAME", without_jobs<import_command>},
    Verb{"runs", "Lists runs", without_jobs<runs_command>},
    Verb{"status", "Shows a run and its workers", without_jobs<status_command>},
    Verb{"logs", "Shows what happened in a run", without_jobs<logs_command>},
    Verb{"report", "Writes an HTML page on a run", without_jobs<report_command>},
    Verb{"stop", "Has a run checkpoint and end", without_jobs<stop_command>},
    Verb{"resume", "Goes on with a run, also with a rebuilt program", resume_command},
    Verb{"replay", "Runs one worker of a failed run alone, for a debugger", replay_command},
    Verb{"clean", "Removes what unfinished runs have left", without_jobs<clean_command>},
    Verb{"join", "Lends this host to a run", without_jobs<join_command>},
    Verb{"keygen", "Makes a key for a cluster", without_jobs<keygen_command>},
    Verb{"devices", "Lists the GPUs, or why there is none", devices_command}};

// Shell completion and the man page read the lists of commands and jobs.
std::string usage(const std::string& program, Jobs jobs) {
  std::string text = fmt::format(
      "Runs bulk-synchronous jobs that survive crashes.\n\n"
      "Usage: {0} run {1} [INPUT] [-o FILE] [options]\n"
      "       {0} run {1} --help\n"
      "       {0} COMMAND --help\n"
      "       {0} --version\n\nCommands:\n",
      program, jobs.size() == 1 ? "[JOB]" : "JOB");
  for (const Verb& verb : kVerbs) text += fmt::format("  {:<13} {}\n", verb.name, verb.summary);
  return text + "\n" + list_of(jobs);
}

int dispatch(const std::string& program, Jobs jobs, Words words) {
  if (words.empty()) {
    std::cerr << usage(program, jobs);
    return exit_status(RunStatus::kRefused);
  }
  const std::string& command = words.front();
  if (const auto* verb = std::ranges::find(kVerbs, command, &Verb::name); verb != kVerbs.end()) {
    return verb->carry_out(program + " " + command, jobs, words.subspan(1));
  }
  if (command != "--version" && !asks_for_help(command)) {
    throw InputError(fmt::format("there is no command '{}'; see '{} --help'", command, program));
  }
  std::cout << (asks_for_help(command) ? usage(program, jobs)
                                       : "understudy " UNDERSTUDY_VERSION "\n");
  return 0;
}

}  // namespace
}  // namespace understudy::engine

int understudy::detail::run_program(int argc, char** argv, std::span<const JobType> jobs) {
  engine::serve_if_worker_process(jobs);
  engine::occupy_standard_streams();
  engine::prepare_for_limits();
  try {
    const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
    return engine::dispatch(std::filesystem::path(argc > 0 ? argv[0] : "understudy").filename(),
                            jobs, words);
  } catch (...) {
    const engine::RunEnd end = engine::end_by_current_exception();
    engine::say("error: " + end.error);
    return engine::exit_status(end.status);
  }
}
