// The commands of a program that `understudy::main` makes.

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "cli/bench_command.hpp"
#include "cli/bench_options.hpp"
#include "cli/check_command.hpp"
#include "cli/devices_command.hpp"
#include "cli/generate_command.hpp"
#include "cli/inspect_command.hpp"
#include "cli/join_command.hpp"
#include "cli/printer.hpp"
#include "cli/registry_commands.hpp"
#include "cli/run_command.hpp"
#include "cli/run_options.hpp"
#include "runs/job_description.hpp"
#include "runs/run.hpp"

namespace understudy::engine {
namespace {

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

std::string list_of(Jobs jobs) {
  std::string text = "Jobs:\n";
  for (const detail::JobType& job : jobs) {
    text += fmt::format("  {:<14}{}\n", job_name(job), job.summary);
  }
  return text;
}

std::string usage(const std::string& program, Jobs jobs) {
  return fmt::format(
      "Runs bulk-synchronous jobs that survive crashes.\n\n"
      "Usage: {0} run {1} [INPUT] [-o FILE] [options]\n"
      "       {0} check {1} [INPUT] [options]\n"
      "       {0} bench {1} [INPUT] [options]\n"
      "       {0} run|check|bench {1} --help\n"
      "       {0} generate kronecker|uniform|grid|table [-o FILE] [options]\n"
      "       {0} inspect FILE [options]\n"
      "       {0} runs | status [RUN] | logs RUN | report RUN -o FILE\n"
      "       {0} stop RUN | resume RUN | replay RUN --worker W | clean [RUN]\n"
      "       {0} import FILE --name NAME\n"
      "       {0} join ADDRESS [options]\n"
      "       {0} keygen [FILE]\n"
      "       {0} devices\n"
      "       {0} --version\n\n"
      "check kills each worker at each superstep, and names the first difference.\n"
      "bench times a job in several settings, and checks each result.\n"
      "inspect says how a file will be read, and shows its first rows.\n"
      "Each command has a --help.\n\n{2}",
      program, jobs.size() == 1 ? "[JOB]" : "JOB", list_of(jobs));
}

int job_command(const std::string& program, const std::string& verb, Jobs jobs, Words words) {
  const auto carry_out = [&](const std::string& command, const detail::JobType& job, Words rest) {
    if (verb == "bench") return bench_command(command, job, rest);
    return verb == "check" ? check_command(command, job, rest) : run_command(command, job, rest);
  };
  const std::string typed = program + " " + verb;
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
    const std::string name = typed + " JOB [INPUT]";
    const Command command =
        verb == "bench"   ? Command{name, list_of(jobs), common_bench_options(), bench_footer()}
        : verb == "check" ? Command{name, list_of(jobs), common_check_options(), ""}
                          : Command{name, list_of(jobs), common_run_options(), drill_help()};
    std::cout << Arguments(command, words.first(1)).help().value_or("");
    return 0;
  }
  throw InputError(
      fmt::format("{}; the jobs are {}",
                  named ? "there is no job '" + first + "'" : "name a job after '" + verb + "'",
                  fmt::join(names, ", ")));
}

int dispatch(const std::string& program, Jobs jobs, Words words) {
  if (words.empty()) {
    std::cerr << usage(program, jobs);
    return exit_status(RunStatus::kRefused);
  }
  const std::string& command = words.front();
  if (command == "run" || command == "check" || command == "bench") {
    return job_command(program, command, jobs, words.subspan(1));
  }
  const std::map<std::string, int (*)(const std::string&, Words)> plain{
      {"clean", clean_command},   {"import", import_command},    {"inspect", inspect_command},
      {"join", join_command},     {"keygen", keygen_command},    {"logs", logs_command},
      {"report", report_command}, {"runs", runs_command},        {"status", status_command},
      {"stop", stop_command},     {"generate", generate_command}};
  const std::map<std::string, int (*)(const std::string&, Jobs, Words)> with_jobs{
      {"devices", devices_command}, {"replay", replay_command}, {"resume", resume_command}};
  const std::string typed = program + " " + command;
  if (plain.contains(command)) return plain.at(command)(typed, words.subspan(1));
  if (with_jobs.contains(command)) return with_jobs.at(command)(typed, jobs, words.subspan(1));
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
