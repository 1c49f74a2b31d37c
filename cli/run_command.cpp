#include "cli/run_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "cli/cluster_options.hpp"
#include "cli/join_command.hpp"
#include "cli/printer.hpp"
#include "cli/run_options.hpp"
#include "cli/signals.hpp"
#include "formats/part_files.hpp"
#include "reports/text.hpp"
#include "runs/names.hpp"
#include "runs/recorder.hpp"
#include "runs/stored_command.hpp"
#include "understudy/parameter.hpp"

namespace understudy::engine {
namespace {

constexpr std::array kSideFiles{"--events", "--report", "--trace"};

std::vector<std::string> files_read_by(Job& job, const Arguments& arguments) {
  std::vector<std::string> files;
  auto paths = read_inputs(job, arguments);
  for (auto& [name, path] : paths) {
    try {
      path = resolve_input(path);
      std::ranges::copy(files_at(path == "-" ? "/dev/stdin" : path), std::back_inserter(files));
    } catch (const InputError&) {
      // The run refuses such an input, and its report says why.
    }
  }
  for (Input* input : detail::JobAccess::all<Input>(job)) {
    if (!paths.contains(input->name())) continue;
    input->set_path(paths.at(input->name()));
    for (std::string& file : input->companions()) files.push_back(std::move(file));
  }
  return files;
}

// Opening them empties them, which must cost the user no other file.
const Arguments& with_sound_side_files(Job& job, const Arguments& arguments) {
  const auto is_given = [&](const char* option) { return arguments.last(option).has_value(); };
  if (std::ranges::none_of(kSideFiles, is_given)) return arguments;
  std::vector<std::string> taken = files_read_by(job, arguments);
  taken.push_back(arguments.last("-o").value_or("-"));
  if (const auto list = arguments.last("--bad-records")) taken.push_back(*list);
  for (const auto& [name, path] : read_outputs(arguments)) taken.push_back(path);
  for (const char* option : kSideFiles) {
    const std::optional<std::string> path = arguments.last(option);
    if (!path) continue;
    if (path->empty()) throw InputError(fmt::format("{} needs a path, not ''", option));
    for (const std::string& other : taken) {
      if (same_regular_file(*path, other) && !follow(*path).descriptor) {
        throw InputError(
            fmt::format("{} cannot go to {}: the run has another use for it", option, *path));
      }
    }
    taken.push_back(*path);
  }
  return arguments;
}

std::string spell_command(const std::vector<std::string>& words) {
  std::string line = shell_word(program_invocation_name);
  for (const std::string& word : words) line += " " + shell_word(word);
  return line;
}

}  // namespace

Invocation::Invocation(const detail::JobType& type, Job& job, std::span<const std::string> words,
                       const Arguments& arguments, const Screen& screen)
    : type_(type),
      job_(job),
      words_(words.begin(), words.end()),
      arguments_(with_sound_side_files(job, arguments)),
      by_resume_(screen.by_resume),
      onlookers_(arguments, screen) {}

// The run has ended on record before any reader is waited for.
RunEnd Invocation::launch(StopSwitch& stop, const std::function<void()>& on_stop_command,
                          const Amendment& amend) {
  RunEnd end = run_and_record(stop, on_stop_command, amend);
  onlookers_.drain([&] { return stop.pressed(); });
  return end;
}

RunEnd Invocation::run_and_record(StopSwitch& stop, const std::function<void()>& on_stop_command,
                                  const Amendment& amend) {
  StoredCommand command = own_command(job_name(type_), words_);
  std::optional<Recorder> recorder;
  if (!arguments_.flag("--no-registry")) recorder.emplace(command.job, on_stop_command);
  EventStream events(
      [&](const std::string& line) {
        onlookers_.add(line);
        if (recorder) recorder->add(event_name(line), line);
      },
      [&] { onlookers_.flush(); });
  RunEnd end;
  try {
    RunRequest request = read_request(type_, job_, arguments_);
    request.command = encode(command);
    if (recorder) recorder->on_request(request);
    const std::map<std::string, std::string> given = request.inputs;
    amend(request);
    resolve_inputs(request.inputs, request.skip_if_missing, request.name);
    for (const auto& [name, path] : given) {
      if (request.inputs.at(name) != path) command.pinned[name] = request.inputs.at(name);
    }
    request.command = encode(command);
    if (recorder) recorder->on_request(request);
    if (const auto address = arguments_.last("--metrics")) {
      events.happened(event::Note{"metrics are at " + onlookers_.serve_metrics(*address)});
    }
    end = run(request, real_file_system(), events, stop, recorder ? &*recorder : nullptr);
  } catch (...) {
    end = end_by_current_exception();
  }
  // A `resume` that was refused says nothing of the run whose name it has.
  if (recorder && by_resume_) recorder->drop_name_unless_begun();
  const std::string trouble = recorder ? recorder->end(end) : "";
  if (!trouble.empty()) events.warn("the run is not in the registry: " + trouble);
  if (end.taken_over) onlookers_.close_files();
  events.ended(end, recorder && trouble.empty() ? recorder->id() : "");
  onlookers_.finish(command.job);
  return end;
}

std::vector<Option> program_run_options() {
  std::vector<Option> options = cluster_options();
  options.push_back({"--metrics", "ADDRESS",
                     "Serve Prometheus at a port of loopback, or at HOST:PORT", "Output"});
  return options;
}

int run_command(const std::string& command, const detail::JobType& type,
                std::span<const std::string> words, const Sequel& sequel) {
  const std::unique_ptr<Job> job = type.make();
  std::vector<Option> options = run_options(*job);
  std::ranges::copy(program_run_options(), std::back_inserter(options));
  const Arguments arguments({command, type.summary, std::move(options), drill_help()}, words);
  if (const auto& help = arguments.help()) {
    std::cout << *help;
    return 0;
  }
  const std::optional<Launched> launched = launch_of(arguments);
  if (launched && launched->rank != 0) return serve_as_node(read_join(arguments, launched), true);
  Invocation invocation(type, *job, words, arguments,
                        {standard_error(), true, program_invocation_name, sequel.by_resume});
  StopSwitch stop;
  const auto request_stop = [&] {
    if (stop.pressed()) exit_soon();
    stop.press();
  };
  const StopSignals signals([&] {
    const bool again = stop.pressed();
    request_stop();
    if (!again && !arguments.flag("--quiet")) {
      say_without_waiting("stopping at the next barrier; signal again to stop now");
    }
  });

  const RunEnd end = invocation.launch(stop, request_stop, [&](RunRequest& request) {
    request.spell_command = spell_command;
    read_cluster(arguments, launched, request);
    if (sequel.amend) sequel.amend(request);
  });
  if (sequel.shows_report) std::cout << invocation.report() << std::flush;
  if (end.job_may_be_running) {
    // Static destructors would pull the ground from under that thread.
    std::fflush(nullptr);
    std::_Exit(exit_status(end.status));
  }
  return exit_status(end.status);
}

}  // namespace understudy::engine
