#include "cli/run_command.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "cli/run_options.hpp"
#include "cli/side_file.hpp"
#include "cli/signals.hpp"
#include "reports/progress.hpp"
#include "reports/report.hpp"
#include "runs/run.hpp"
#include "understudy/parameter.hpp"

namespace understudy::engine {
namespace {

/// Everything that is made from the event stream.
class Audience {
 public:
  explicit Audience(const Arguments& arguments)
      : progress_([](const std::string& lines) { std::fputs(lines.c_str(), stderr); },
                  arguments.flag("--quiet")) {
    if (const auto path = arguments.last("--events")) events_file_.emplace(*path);
    if (const auto path = arguments.last("--report")) report_file_.emplace(*path);
    // This is what a root that is killed leaves.
    if (report_file_ && report_file_->rewritable()) write_report();
  }

  void hear(const std::string& line) {
    if (events_file_) events_file_->append(line + "\n");
    if (report_file_) report_.add(line);
    progress_.add(line);
  }

  void write_report() {
    if (report_file_) report_file_->rewrite(report_.text());
  }

 private:
  Progress progress_;
  Report report_;
  std::optional<SideFile> events_file_;
  std::optional<SideFile> report_file_;
};

std::vector<std::string> files_read_by(Job& job, const Arguments& arguments) {
  std::vector<std::string> files;
  const auto paths = read_inputs(job, arguments);
  for (const auto& [name, path] : paths) files.push_back(path == "-" ? "/dev/stdin" : path);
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

RunEnd launch(const detail::JobType& type, Job& job, const Arguments& arguments,
              EventStream& events, StopSwitch& stop) {
  try {
    const RunRequest request = read_request(type, job, arguments);
    if (!demands_cuda(arguments)) return run(request, real_file_system(), events, stop);
    return {.status = RunStatus::kUnavailable,
            .error =
                "--device cuda is unavailable: this program was built without CUDA; "
                "use --device cpu or auto"};
  } catch (...) {
    return end_by_current_exception();
  }
}

}  // namespace

int run_command(const std::string& command, const detail::JobType& type,
                std::span<const std::string> words) {
  const std::unique_ptr<Job> job = type.make();
  const Arguments arguments({command, type.summary, run_options(*job), drill_help()}, words);
  if (const auto& help = arguments.help()) {
    std::cout << *help;
    return 0;
  }
  check_side_files(*job, arguments);
  Audience audience(arguments);
  EventStream events([&](const std::string& line) { audience.hear(line); });
  StopSwitch stop;
  const StopSignals signals([&] {
    if (!stop.pressed() && !arguments.flag("--quiet")) {
      std::fputs("understudy: stopping at the next barrier; signal again to stop now\n", stderr);
    }
    stop.press();
  });

  const RunEnd end = launch(type, *job, arguments, events, stop);
  events.ended(end);
  audience.write_report();
  if (end.job_may_be_running) {
    // Static destructors would pull the ground from under that thread.
    std::fflush(nullptr);
    std::_Exit(exit_status(end.status));
  }
  return exit_status(end.status);
}

}  // namespace understudy::engine
