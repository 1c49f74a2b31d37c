#include "cli/commands/cluster_host.hpp"

#include <fmt/core.h>

#include "cli/commands/run_command.hpp"
#include "cli/options/cluster_options.hpp"
#include "cli/options/destinations.hpp"
#include "cli/options/run_options.hpp"
#include "cli/output/printer.hpp"
#include "cli/signals.hpp"
#include "runs/directory/stored_command.hpp"

namespace understudy::engine {
namespace {

// The reason may have been a moment's race with the last root.
constexpr int kMostFailedTakeovers = 3;

// The other nodes reach this host where the last root did.
HostPort address_as_root(const ClusterHost& host) {
  if (host.request.own_address) return *host.request.own_address;
  const HostPort& last = host.known.last_root;
  std::string own = host.known.own_host;
  try {
    if (own.empty()) own = own_address_towards(resolve(last).front());
  } catch (const std::runtime_error&) {
    own.clear();  // The name has gone with its host, so this host's own name must serve.
  }
  return {is_loopback(own) && !is_loopback(last.host) ? last.host : own, last.port};
}

// What was meant for the first root's host, or for the start of the run, no longer applies.
void fit_to_this_host(Arguments& arguments, const ClusterHost& host, const Lease& lease) {
  const RunSummary run = lease.record().run;
  for (const char* option : {"--hosts", "--fault", "--fresh", "--cache", "--skip-if-missing"})
    arguments.set(option, {});
  arguments.set("--run-dir", {lease.folder()});
  arguments.set("--listen", {address_as_root(host).text()});
  arguments.set("--nodes", {std::to_string(run.nodes)});
  arguments.set("--key", {});
  // Whoever showed the first root's progress in its place is not on this host.
  if (host.quiet || arguments.flag("--silent")) arguments.set("--quiet", {"true"});
  arguments.set("--silent", {});
  if (!run.on_gpus) arguments.set("--device", {"cpu"});
  if (!host.request.scratch_folder.empty())
    arguments.set("--scratch-dir", {host.request.scratch_folder});
}

RunEnd lead(ClusterHost& host, const std::shared_ptr<Lease>& lease, StopSwitch& stop) {
  const LeaseRecord record = lease->record();
  const StoredCommand command = decode_command(record.run.command);
  const std::optional<detail::JobType> type = host.find_job(command.job);
  if (!type) throw InputError("this program has no job '" + command.job + "'");
  // If this folder is missing, only relative paths are affected.
  std::error_code ignored;
  std::filesystem::current_path(command.folder, ignored);

  const std::unique_ptr<Job> job = type->make();
  Arguments arguments({command.job, "", program_run_options(*job)}, command.words);
  Takeover takeover{lease, host.known.keys, record.run.pipes};
  RunSummary run = record.run;
  takeover.warnings = divert_files(arguments, lease->folder(), run);
  takeover.warnings.insert(takeover.warnings.begin(),
                           "the root is lost, so " + host_name() + " has taken the run over");
  lease->update([&](LeaseRecord& changed) { changed.run = run; });
  fit_to_this_host(arguments, host, *lease);

  Invocation invocation(*type, *job, command.words, arguments,
                        {.writer = standard_error(),
                         .is_standard_error = true,
                         .program = program_invocation_name,
                         .by_resume = true,
                         .appends_events = true});
  return invocation.launch(stop, stop_requester(stop), [&](RunRequest& request) {
    read_cluster(arguments, std::nullopt, request);
    request.options.cluster->takeover = {record.hosts, record.term / 2};
    request.cluster.key_file = host.request.cluster.key_file;
    for (const auto& [name, path] : command.pinned) request.inputs[name] = path;
    if (!run.code_digest.empty()) request.interpreted = {run.code_digest, run.data_digest};
    request.resumes_checkpoint = true;
    request.takeover = takeover;
  });
}

}  // namespace

RunEnd serve_in_cluster(ClusterHost& host, StopSwitch& stop) {
  JoinRequest& request = host.request;
  for (auto* path : {&request.run_folder, &request.scratch_folder, &request.cluster.key_file}) {
    if (!path->empty()) *path = absolute_place(*path);
  }
  if (host.known.folder.empty()) host.known.folder = request.run_folder;
  request.inform = [&](const std::string& text) {
    if (!host.quiet) say_without_waiting(text);
  };
  request.warn = [](const std::string& text) {
    say_without_waiting("warning: on " + host_name() + ", " + text);
  };

  for (int failed_takeovers = 0;;) {
    const auto joined = join(request, host.known, stop);
    if (const auto* end = std::get_if<RunEnd>(&joined)) {
      if (end->status == RunStatus::kSucceeded) request.inform("the run is done");
      if (end->status == RunStatus::kStopped) request.inform("stopped");
      standard_error().drain([&] { return stop.requested(); });
      return *end;
    }
    const auto& lease = std::get<std::shared_ptr<Lease>>(joined);
    RunEnd end = lead(host, lease, stop);
    const bool has_failed_to_start = !lease->is_open() && !lease->is_lost();
    if (has_failed_to_start ? ++failed_takeovers == kMostFailedTakeovers : !lease->is_lost())
      return end;
    for (const std::string& key : end.joins_with.value_or(std::vector<std::string>()))
      host.known.keys.insert(host.known.keys.begin(), key);
    host.known.has_taken_part = true;
    host.known.lost_root.reset();
  }
}

}  // namespace understudy::engine
