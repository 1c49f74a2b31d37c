#include "cli/check_command.hpp"

#include <cstdlib>
#include <iostream>

#include "cli/embedding.hpp"
#include "cli/printer.hpp"
#include "cli/run_options.hpp"
#include "cli/signals.hpp"
#include "cli/values.hpp"
#include "messages/background_writer.hpp"
#include "messages/descriptor.hpp"
#include "runs/check.hpp"
#include "runs/job_description.hpp"
#include "runs/names.hpp"

namespace understudy::engine {
namespace {

constexpr std::uint64_t kMostCrashes = 1'000'000;
constexpr const char* kOfCheck = "The check";

Arguments parse(const std::string& command, const detail::JobType& type, Job& job,
                std::span<const std::string> words) {
  std::vector<Option> options = job_options(job);
  for (Option& option : common_check_options()) options.push_back(std::move(option));
  return {{command, type.summary, std::move(options), ""}, words};
}

CheckRequest read_check(const detail::JobType& type, Job& job, const Arguments& arguments) {
  CheckRequest request{.run = read_request(type, job, arguments)};
  resolve_inputs(request.run.inputs, false);
  if (const auto text = arguments.last("--max-crashes")) {
    request.max_crashes = OptionText{"--max-crashes", *text}.count(1, kMostCrashes);
  }
  return request;
}

CheckResult check_in_host_program(const detail::JobType& type, std::span<const std::string> words) {
  const std::unique_ptr<Job> job = type.make();
  const Arguments arguments = parse(job_name(type), type, *job, words);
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
      {"--max-crashes", "N", "Of more than this, try an even sample (default: 200)", kOfCheck},
      {"--workers", "W", "Partitions (default: 3)", kOfCheck},
      {"--processes", "P", "Worker processes (default: one a worker); 0 throws in place of killing",
       kOfCheck},
      {"--threads", "T", "Compute threads in each process (default: 1)", kOfCheck}};
  for (Option& option : common_run_options()) {
    if (option.name != "--device" && !option.name.ends_with("-timeout")) continue;
    option.group = kOfCheck;
    options.push_back(std::move(option));
  }
  return options;
}

int check_command(const std::string& command, const detail::JobType& type,
                  std::span<const std::string> words) {
  const std::unique_ptr<Job> job = type.make();
  const Arguments arguments = parse(command, type, *job, words);
  if (const auto& help = arguments.help()) {
    std::cout << *help;
    return 0;
  }
  CheckRequest request = read_check(type, *job, arguments);
  request.on_start = [](std::size_t crashes) {
    say("runs without faults agree; trying " + std::to_string(crashes) + " crashes");
  };
  StopSwitch stop;
  // There is nothing to resume, so the first signal stops at once.
  const StopSignals signals([&] {
    stop.press();
    stop.press();
  });
  const CheckEnd end = check_crashes(request, stop);
  standard_error().drain([&] { return stop.pressed(); });
  if (end.result.verdict == CheckResult::Verdict::kCannotRun) {
    say("error: " + end.result.message);
  } else {
    std::cout << end.result.message << std::endl;
  }
  // A worker that hangs may still be running, and static destructors would pull its ground away.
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
