#include "cli/commands/run_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "cli/commands/cluster_host.hpp"
#include "cli/options/cluster_options.hpp"
#include "cli/options/destinations.hpp"
#include "cli/options/run_options.hpp"
#include "cli/output/printer.hpp"
#include "cli/signals.hpp"
#include "formats/bytes/part_files.hpp"
#include "reports/text.hpp"
#include "runs/cluster/cluster_root.hpp"
#include "runs/cluster/shared_folders.hpp"
#include "runs/directory/stored_command.hpp"
#include "runs/launch/job_factory.hpp"
#include "runs/registry/named_inputs.hpp"
#include "runs/registry/recorder.hpp"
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

// Opening a side file truncates it, so it must not be one of the run's other files.
const Arguments& check_side_files(Job& job, const Arguments& arguments) {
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
  return shell_word(program_invocation_name) + " " + shell_command(words);
}

// Joins the run whose root this command would have been, or has been until now.
RunEnd follow_run(const detail::JobType& type, const Arguments& arguments,
                  const std::optional<Launched>& launched, const RunEnd& as_root,
                  StopSwitch& stop) {
  RunRequest request;
  read_cluster(arguments, launched, request);
  ClusterHost host{read_join(arguments, launched),
                   [&](const std::string&) { return type; },
                   arguments.flag("--quiet") || arguments.flag("--silent"),
                   {as_root.kept_folder, as_root.joins_with.value_or(std::vector<std::string>())}};
  host.request.cluster.address = {};
  host.request.cluster.launch.clear();
  host.request.launched = false;
  host.request.works = request.options.cluster.value().root_works;
  host.known.has_taken_part = true;
  if (!arguments.flag("--silent")) {
    say_without_waiting("warning: another process is the root of this run now, so this one " +
                        std::string(host.request.works ? "joins it as a node" : "waits for it"));
  }
  RunEnd end = serve_in_cluster(host, stop);
  if (stop.requested()) return end;

  // The last root writes its report before it releases the lease.
  LeaseFiles files(host.known.folder, {.cancelled = [&] { return stop.requested(); }});
  std::optional<LeaseRecord> last = files.look().record;
  while (last && !last->released && !lapses(files, *last)) last = files.look().record;
  if (!last || !last->has_ended()) return end;
  deliver_diverted_files(arguments, *last, as_root.streamed);
  unmark_folders(last->run);
  return end;
}

}  // namespace

Invocation::Invocation(const detail::JobType& type, Job& job, std::span<const std::string> words,
                       const Arguments& arguments, const Console& console)
    : type_(type),
      job_(job),
      words_(words.begin(), words.end()),
      arguments_(check_side_files(job, arguments)),
      by_resume_(console.by_resume),
      sinks_(arguments, console) {}

// The end of the run is recorded before waiting for a slow reader.
RunEnd Invocation::launch(StopSwitch& stop, const std::function<void()>& on_stop_command,
                          const RequestEditor& edit) {
  RunEnd end = run_and_record(stop, on_stop_command, edit);
  sinks_.drain([&] { return stop.requested(); });
  return end;
}

RunEnd Invocation::run_and_record(StopSwitch& stop, const std::function<void()>& on_stop_command,
                                  const RequestEditor& edit) {
  StoredCommand command = own_command(job_name(type_), words_);
  std::optional<Recorder> recorder;
  if (!arguments_.flag("--no-registry")) recorder.emplace(command.job, on_stop_command);
  EventStream events(
      [&](const std::string& line) {
        sinks_.add(line);
        if (recorder) recorder->add(event_name(line), line);
      },
      [&] { sinks_.flush(); });
  RunEnd end;
  try {
    RunRequest request = read_request(type_, job_, arguments_);
    request.command = encode(command);
    if (recorder) recorder->on_request(request);
    const std::map<std::string, std::string> given = request.inputs;
    edit(request);
    resolve_inputs(request.inputs, request.skip_if_missing, request.name);
    for (const auto& [name, path] : given) {
      if (request.inputs.at(name) != path) command.pinned[name] = request.inputs.at(name);
    }
    request.command = encode(command);
    if (recorder) recorder->on_request(request);
    if (const auto address = arguments_.last("--metrics")) {
      try {
        events.happened(event::Note{"metrics are at " + sinks_.serve_metrics(*address)});
      } catch (const InputError& error) {
        if (!request.takeover) throw;
        events.warn(error.what());
      }
    }
    end = run(request, real_file_system(), events, stop, recorder ? &*recorder : nullptr);
  } catch (...) {
    end = end_by_current_exception();
  }
  if (recorder && end.joins_with && recorder->id().empty()) recorder.reset();
  // A refused `resume` must not take the name over from the run that it meant to resume.
  if (recorder && by_resume_) recorder->drop_name_unless_begun();
  const std::optional<Error> error = recorder ? recorder->end(end) : std::nullopt;
  if (error) events.warn("the run is not in the registry: " + error->message);
  if (end.taken_over) sinks_.close_files();
  if (end.joins_with) return end;
  events.ended(end, recorder && !error ? recorder->id() : "");
  sinks_.finish(command.job);
  return end;
}

std::vector<Option> program_run_options() {
  std::vector<Option> options = cluster_options();
  options.push_back({"--metrics", "ADDRESS",
                     "Serve Prometheus metrics on a loopback PORT, or at HOST:PORT", "Output"});
  return options;
}

std::vector<Option> program_run_options(Job& job) {
  std::vector<Option> options = run_options(job);
  std::ranges::copy(program_run_options(), std::back_inserter(options));
  return options;
}

int run_command(const std::string& command, const detail::JobType& type,
                std::span<const std::string> words, const ResumeSettings& resume) {
  const std::unique_ptr<Job> job = type.make();
  const auto parsed =
      parse_or_help({command, type.summary, program_run_options(*job), fault_help()}, words);
  if (!parsed) return 0;
  const Arguments& arguments = *parsed;
  const std::optional<Launched> launched = launch_of(arguments);
  const bool is_node = launched && launched->rank != 0;
  StopSwitch stop;
  const RunSignals signals(stop,
                           is_node || arguments.flag("--quiet") || arguments.flag("--silent"));
  if (is_node) {
    ClusterHost host{read_join(arguments, launched), [&](const std::string&) { return type; },
                     true};
    return exit_status(serve_in_cluster(host, stop).status);
  }

  const auto complete = [&](RunRequest& request) {
    request.spell_command = spell_command;
    read_cluster(arguments, launched, request);
    if (resume.edit) resume.edit(request);
  };
  // Opening --events or --report would empty the file that the present root is writing.
  if (!resume.by_resume && (launched || arguments.last("--listen") || arguments.last("--hosts"))) {
    RunRequest request;
    request.command = encode(own_command(job_name(type), {words.begin(), words.end()}));
    request.run_folder = arguments.last("--run-dir").value_or("");
    request.options.cluster.emplace();
    request.cluster.is_launched = launched.has_value();
    if (const auto folder = find_run_to_join(request)) {
      const RunEnd as_root{.kept_folder = *folder};
      return exit_status(follow_run(type, arguments, launched, as_root, stop).status);
    }
  }

  std::optional<Invocation> invocation;
  invocation.emplace(type, *job, words, arguments,
                     Console{standard_error(), true, program_invocation_name, resume.by_resume});
  RunEnd end = invocation->launch(stop, stop_requester(stop), complete);
  if (resume.shows_report && !end.joins_with) std::cout << invocation->report() << std::flush;
  if (end.joins_with) {
    invocation.reset();
    end = follow_run(type, arguments, launched, end, stop);
  }
  if (end.job_may_be_running) {
    // Static destructors would destroy what the job's thread still uses.
    std::fflush(nullptr);
    std::_Exit(exit_status(end.status));
  }
  return exit_status(end.status);
}

}  // namespace understudy::engine
