// The `stop`, `resume` and `replay` commands, which act on a run that was started earlier.

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "base/files/paths.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/run_command.hpp"
#include "cli/commands/working_folder.hpp"
#include "cli/options/values.hpp"
#include "cli/output/printer.hpp"
#include "cli/output/run_texts.hpp"
#include "runs/directory/stored_command.hpp"
#include "runs/launch/job_description.hpp"
#include "runs/launch/job_factory.hpp"
#include "runs/launch/replay.hpp"
#include "runs/launch/worker_layout.hpp"
#include "runs/registry/leased_runs.hpp"
#include "runs/registry/recorder.hpp"
#include "runs/registry/run_lookup.hpp"

namespace understudy::engine {
namespace {

const detail::JobType& job_of(const RunEntry& run, Jobs jobs) {
  const StoredCommand command = decode_command(run.command);
  if (command.job.empty()) throw InputError("run " + run.id + " has no command to repeat");
  const auto type = std::ranges::find(jobs, command.job, job_name);
  if (type != jobs.end()) return *type;
  throw InputError(fmt::format("this program has no job '{}'; run {} was started with {}",
                               command.job, run.id, command.program));
}

void require_ended(const RunEntry& run) {
  // A lease that only looks alive is watched when the run directory is locked.
  if (run.state() == "running" && is_live(run.id))
    throw InputError("run " + run.id + " is still running");
}

}  // namespace

int stop_command(const std::string& command, Words words) {
  const auto arguments = parse_or_help(
      {command,
       "Stops a run with a checkpoint at its next barrier, and waits for it to end",
       {run_option(), {"--now", "", "Stop at once, without waiting for a barrier"}, json_option()}},
      words);
  if (!arguments) return 0;
  const auto is_running = [](const RunEntry& run) { return run.state() == "running"; };
  RunEntry run = find_run(given_run(*arguments, command), is_running);
  const bool was_running = is_running(run) || may_fail_over(run);
  if (was_running) run = stop_run(run, arguments->flag("--now"));
  std::cout << (arguments->flag("--json")
                    ? json_text(json_of(run))
                    : fmt::format("run {} {}: {}\n", run.id,
                                  was_running ? "has ended" : "had already ended", run.state()));
  return 0;
}

int resume_command(const std::string& command, Jobs jobs, Words words) {
  // All words after RUN are passed to `run`, except --json and --here.
  const CommandSyntax own{
      command,
      "Resumes a run without its injected faults, even after the program was rebuilt",
      {run_option(),
       {"--here", "", "Use the current folder, because the run's working folder has moved here"},
       {"--json", "", "Print the run's JSON report when it ends"}},
      "Options of 'run' may follow RUN, such as --processes 4, and so may new values of the job's "
      "changeable parameters."};
  std::vector<std::string> added(words.begin(), words.end());
  const bool as_json = std::erase(added, "--json") != 0;
  const bool use_current_folder = std::erase(added, "--here") != 0;
  const auto arguments =
      parse_or_help(own, std::span(added).first(std::min<std::size_t>(added.size(), 1)));
  if (!arguments) return 0;
  RunEntry run = find_run(given_run(*arguments, command), has_begun);
  require_ended(run);
  StoredCommand stored = decode_command(run.command);
  run.run_dir = moved_run_dir(run.run_dir, stored);
  const std::optional<Manifest> manifest = manifest_of(run);
  const bool has_checkpoint = manifest && !manifest->checkpoints.empty();
  if (!has_checkpoint && (run.state() == "succeeded" || run.state() == "partial")) {
    throw InputError(
        "run " + run.id +
        " has already finished, and only --keep-final keeps a checkpoint to run further from");
  }
  const detail::JobType& type = job_of(run, jobs);

  if (use_current_folder || (manifest && is_working_folder(manifest->working_folder_id))) {
    move_to_working_folder(stored, run.inputs);
  } else {
    enter_folder_of(stored, Words(added).subspan(1));
  }
  // Only a --fresh that is added here discards the run.
  std::erase_if(stored.words, [](const std::string& word) {
    return word == "--fresh" || word.starts_with("--fresh=");
  });
  stored.words.insert(std::ranges::find(stored.words, "--"), added.begin() + 1, added.end());
  const auto new_faults = std::ranges::count_if(
      added, [](const std::string& word) { return word.starts_with("--fault"); });
  if (!has_checkpoint) say("run " + run.id + " has no checkpoint, so it starts again");
  return run_command(
      command + " " + run.id, type, stored.words,
      {.edit =
           [&](RunRequest& request) {
             for (const auto& [name, path] : stored.pinned) request.inputs[name] = path;
             if (manifest) request.run_folder = run.run_dir;
             request.faults.erase(
                 request.faults.begin(),
                 request.faults.end() - std::min(new_faults, std::ssize(request.faults)));
             request.resumes_checkpoint = has_checkpoint && !request.fresh;
             // `auto` goes by the size of the input, which may be gone by now.
             if (request.device == DevicePreference::kAuto && has_used_gpu(run)) {
               request.device = DevicePreference::kPreferCuda;
             }
           },
       .by_resume = true,
       .shows_report = as_json});
}

int replay_command(const std::string& command, Jobs jobs, Words words) {
  const auto arguments = parse_or_help(
      {command,
       "Replays one worker of a failed run in this process, from its checkpoint and log",
       {run_option(),
        {"--worker", "W", "The worker to replay"},
        {"--until", "S", "The last superstep to replay"},
        {"--threads", "T", "Compute threads (default: 1)"}}},
      words);
  if (!arguments) return 0;
  const RunEntry run = find_run(given_run(*arguments, command), has_begun);
  require_ended(run);
  const auto worker = given_count(*arguments, "--worker", 0, kMaxWorkers - 1);
  if (!worker) throw InputError("name the worker to replay, with --worker W");
  ReplayRequest request{
      .job = job_of(run, jobs), .run = run, .worker = WorkerId(*worker), .inform = say};
  if (const auto text = given(*arguments, "--until")) request.until = text->count(0, INT64_MAX);
  request.threads = given_count(*arguments, "--threads", 1, 1024).value_or(request.threads);
  // If the run's working folder is gone, only relative paths are affected.
  std::error_code ignored;
  std::filesystem::current_path(decode_command(run.command).folder, ignored);
  const RunEnd end = replay(request);
  if (!end.error.empty()) request.inform("error: " + end.error);
  return exit_status(end.status);
}

}  // namespace understudy::engine
