#include "cli/commands/check_command.hpp"

#include <cstdlib>
#include <iostream>

#include "base/background_writer.hpp"
#include "base/files/descriptor.hpp"
#include "cli/embedding.hpp"
#include "cli/options/run_options.hpp"
#include "cli/options/values.hpp"
#include "cli/output/printer.hpp"
#include "cli/signals.hpp"
#include "runs/check/check.hpp"
#include "runs/launch/job_description.hpp"
#include "runs/launch/job_factory.hpp"
#include "runs/registry/named_inputs.hpp"

namespace understudy::engine {
namespace {

constexpr std::uint32_t kMostCrashes = 1'000'000;
constexpr const char* kCheckGroup = "The check";

CommandSyntax check_syntax(const std::string& command, const detail::JobType& type, Job& job) {
  std::vector<Option> options = job_options(job);
  for (Option& option : common_check_options()) options.push_back(std::move(option));
  return {command, type.summary, std::move(options)};
}

CheckRequest read_check(const detail::JobType& type, Job& job, const Arguments& arguments) {
  CheckRequest request{.run = read_request(type, job, arguments)};
  resolve_inputs(request.run.inputs, false);
  if (const auto crashes = given_count(arguments, "--max-crashes", 1, kMostCrashes)) {
    request.max_crashes = *crashes;
  }
  return request;
}

CheckResult check_in_host_program(const detail::JobType& type, std::span<const std::string> words) {
  const std::unique_ptr<Job> job = type.make();
  const Arguments arguments(check_syntax(job_name(type), type, *job), words);
  if (const auto& help = arguments.help()) return {.message = *help};
  CheckRequest request = read_check(type, *job, arguments);
  fit_to_host_program(request.run);
  occupy_standard_streams();
  const HeldWriteSignals held;
  StopSwitch stop;
  return check_crashes(std::move(request), stop).result;
}

}  // namespace

std::vector<Option> common_check_options() {
  std::vector<Option> options{
      {"--max-crashes", "N", "Try at most N crashes, sampled evenly (default: 200)", kCheckGroup},
      {"--workers", "W", "Number of workers (default: 3)", kCheckGroup},
      {"--processes", "P",
       "Worker processes (default: one per worker); 0 throws instead of killing", kCheckGroup},
      {"--threads", "T", "Compute threads per process (default: 1)", kCheckGroup}};
  for (Option& option : common_run_options()) {
    if (option.name != "--device" && !option.name.ends_with("-timeout")) continue;
    option.group = kCheckGroup;
    options.push_back(std::move(option));
  }
  return options;
}

int check_command(const std::string& command, const detail::JobType& type,
                  std::span<const std::string> words) {
  const std::unique_ptr<Job> job = type.make();
  const auto arguments = parse_or_help(check_syntax(command, type, *job), words);
  if (!arguments) return 0;
  CheckRequest request = read_check(type, *job, *arguments);
  request.on_start = [](std::size_t crashes) {
    say("runs without faults agree; trying " + std::to_string(crashes) + " crashes");
  };
  StopSwitch stop;
  // There is nothing to resume, so the first signal stops at once.
  const StopSignals signals([&] { stop.abort(); });
  const CheckEnd end = check_crashes(request, stop);
  standard_error().drain([&] { return stop.requested(); });
  if (end.result.verdict == CheckResult::Verdict::kCannotRun) {
    say("error: " + end.result.message);
  } else {
    std::cout << end.result.message << std::endl;
  }
  // A hung worker may still be running, and static destructors would destroy what it uses.
  if (request.run.processes == 0 && !end.result.ok()) std::_Exit(exit_status(end.status));
  return exit_status(end.status);
}

}  // namespace understudy::engine

understudy::CheckResult understudy::detail::check_job(const JobType& job,
                                                      const std::vector<std::string>& words) {
  try {
    CheckResult result = engine::check_in_host_program(job, words);
    engine::standard_error().drain();
    return result;
  } catch (...) {
    return engine::cannot_check(engine::end_by_current_exception()).result;
  }
}
