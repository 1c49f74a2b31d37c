#include "cli/run_command.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "cli/cluster_options.hpp"
#include "cli/join_command.hpp"
#include "cli/run_options.hpp"
#include "cli/signals.hpp"
#include "formats/part_files.hpp"
#include "understudy/parameter.hpp"

namespace understudy::engine {
namespace {

std::vector<std::string> files_read_by(Job& job, const Arguments& arguments) {
  std::vector<std::string> files;
  const auto paths = read_inputs(job, arguments);
  files.reserve(paths.size());
  for (const auto& [name, path] : paths) {
    try {
      std::ranges::copy(files_at(path == "-" ? "/dev/stdin" : path), std::back_inserter(files));
    } catch (const InputError&) {
      // The run refuses such a folder, and its report says why.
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
void check_side_files(Job& job, const Arguments& arguments) {
  std::vector<std::string> taken = files_read_by(job, arguments);
  taken.push_back(arguments.last("-o").value_or("-"));
  if (const auto list = arguments.last("--bad-records")) taken.push_back(*list);
  for (const auto& [name, path] : read_outputs(arguments)) taken.push_back(path);
  for (const char* option : {"--events", "--report"}) {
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
}

}  // namespace

Invocation::Invocation(const detail::JobType& type, Job& job, const Arguments& arguments,
                       std::function<void(const std::string&)> show)
    : type_(type),
      job_(job),
      arguments_(arguments),
      progress_(std::move(show), arguments.flag("--quiet")) {
  check_side_files(job, arguments);
  if (const auto path = arguments.last("--events")) events_file_.emplace(*path);
  if (const auto path = arguments.last("--report")) report_file_.emplace(*path);
  // This is what a root that is killed leaves.
  if (report_file_ && report_file_->rewritable()) report_file_->rewrite(report());
}

RunEnd Invocation::launch(StopSwitch& stop, const std::function<void(RunRequest&)>& amend) {
  EventStream events([this](const std::string& line) { hear(line); });
  RunEnd end;
  try {
    RunRequest request = read_request(type_, job_, arguments_);
    if (amend) amend(request);
    end = run(request, real_file_system(), events, stop);
  } catch (...) {
    end = end_by_current_exception();
  }
  events.ended(end);
  if (report_file_) report_file_->rewrite(report());
  return end;
}

void Invocation::hear(const std::string& line) {
  if (events_file_) events_file_->append(line + "\n");
  report_.add(line);
  progress_.add(line);
}

int run_command(const std::string& command, const detail::JobType& type,
                std::span<const std::string> words) {
  const std::unique_ptr<Job> job = type.make();
  std::vector<Option> options = run_options(*job);
  for (Option& option : cluster_options()) options.push_back(std::move(option));
  const Arguments arguments({command, type.summary, std::move(options), drill_help()}, words);
  if (const auto& help = arguments.help()) {
    std::cout << *help;
    return 0;
  }
  const std::optional<Launched> launched = launch_of(arguments);
  if (launched && launched->rank != 0) return serve_as_node(read_join(arguments, launched), true);
  Invocation invocation(type, *job, arguments,
                        [](const std::string& lines) { std::fputs(lines.c_str(), stderr); });
  StopSwitch stop;
  const StopSignals signals([&] {
    if (!stop.pressed() && !arguments.flag("--quiet")) {
      std::fputs("understudy: stopping at the next barrier; signal again to stop now\n", stderr);
    }
    stop.press();
  });

  const RunEnd end = invocation.launch(
      stop, [&](RunRequest& request) { read_cluster(arguments, launched, request); });
  if (end.job_may_be_running) {
    // Static destructors would pull the ground from under that thread.
    std::fflush(nullptr);
    std::_Exit(exit_status(end.status));
  }
  return exit_status(end.status);
}

}  // namespace understudy::engine
