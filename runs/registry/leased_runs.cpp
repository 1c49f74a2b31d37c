#include "runs/registry/leased_runs.hpp"

#include <array>

#include "messages/transport/sockets.hpp"
#include "runs/cluster/lease.hpp"
#include "runs/directory/stored_run.hpp"

namespace understudy::engine {

std::optional<LeaseRecord> lease_of(const RunEntry& run) {
  std::optional<LeaseRecord> lease = run.run_dir.empty() ? std::nullopt : newest_lease(run.run_dir);
  return lease && id_of(RunId(lease->run.id)) == run.id ? lease : std::nullopt;
}

bool may_fail_over(const RunEntry& run) {
  const std::optional<LeaseRecord> lease = lease_of(run);
  return lease && lease->fails_over && !lease->has_ended();
}

void follow_lease(RunEntry& run, bool is_live_here) {
  const std::optional<LeaseRecord> lease = lease_of(run);
  if (!lease) return;
  if (const LaunchEntry& last = run.launches.back();
      last.host != lease->host || last.pid != lease->pid) {
    if (last.started > lease->taken_at) return;
    if (last.state == "running") run.launches.back().state = "interrupted";
    if (last.started == 0) run.launches.pop_back();
    run.launches.push_back({.build = lease->run.build,
                            .host = lease->host,
                            .pid = lease->pid,
                            .started = lease->taken_at});
  } else if (last.ended != 0 && lease->has_ended()) {
    return;
  } else if (lease->host == host_name() && !lease->has_ended() &&
             (is_live_here || !lease->fails_over || lease->hosts <= 1)) {
    return;  // The lock on the record tells at once.
  }

  LaunchEntry& launch = run.launches.back();
  constexpr std::array kEnds{"succeeded", "stopped", "failed"};
  if (!lease->has_ended()) {
    launch.state = lease->looks_alive() ? "running" : "interrupted";
    return;
  }
  launch.state = kEnds.at(static_cast<std::size_t>(lease->state) -
                          static_cast<std::size_t>(LeaseState::kSucceeded));
  launch.message = lease->message;
  launch.ended = lease->renewed_at;
  for (const auto& [label, path] : lease->run.diverted) {
    if (label == "output") run.outputs[""] = path;
    if (label.starts_with("output-")) run.outputs[label.substr(label.find('-') + 1)] = path;
  }
}

bool stop_through_lease(const std::filesystem::path& folder, const LeaseRecord& lease,
                        bool at_once) {
  LeaseFiles files(folder, kBriefRetries);
  files.request_stop(lease.run.launch, at_once ? StopRequest::kAtOnce : StopRequest::kAtBarrier);
  for (std::optional<LeaseRecord> seen = lease; seen && seen->run.launch == lease.run.launch;
       seen = files.look().record) {
    if (seen->has_ended() && seen->released) break;
    if (!lapses(files, *seen)) continue;
    if (seen->has_ended()) return false;
    LeaseRecord last = successor_of(*seen);
    last.state = LeaseState::kStopped;
    if (Lease::try_to_take(files, std::move(last))) return false;
  }
  return true;
}

}  // namespace understudy::engine
