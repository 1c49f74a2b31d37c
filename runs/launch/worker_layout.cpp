#include "runs/launch/worker_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "base/process/numa.hpp"
#include "base/process/proc_files.hpp"
#include "supervision/core/placement.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t kUnlimited = std::numeric_limits<std::uint32_t>::max();

// With one worker a crash could not be confined. Above the maximum, threads use the cores better
// than further partitions do, since every pair of partitions exchanges values.
constexpr std::uint32_t kLeastDefaultWorkers = 2;
constexpr std::uint32_t kMostDefaultWorkers = 64;
constexpr std::uint32_t kMostDefaultWorkersOnNode = 16;
constexpr std::uint64_t kInputBytesPerWorker = std::uint64_t{16} << 20U;
// The worker count is fixed, so a cluster starts with enough for this many times its hosts.
constexpr std::uint32_t kRoomToGrow = 2;

// "No quota" is "max" in version 2 of cgroups and -1 in version 1.
std::uint32_t quota_of(const fs::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (std::ifstream unified(group / "cpu.max"); unified) {
    unified >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return kUnlimited;
  return static_cast<std::uint32_t>(std::min<std::int64_t>((quota - 1) / period + 1, kUnlimited));
}

std::uint32_t cores_in_quota(const fs::path& root) {
  std::uint32_t least = kUnlimited;
  for (const Cgroup& group : cgroups_of("cpu", root))
    least = std::min(least, quota_of(group.folder));
  return least;
}

// The most workers, up to `most`, whose equal numbers of threads leave the fewest cores idle.
std::uint32_t best_divisor(std::uint32_t cores, std::uint32_t most) {
  std::uint32_t best = most;
  for (std::uint32_t workers = most; workers >= std::max(most / 2, kLeastDefaultWorkers);
       --workers) {
    if (cores % workers < cores % best) best = workers;
  }
  return best;
}

std::uint32_t nodes_of(const TreeOptions& options) {
  return options.cluster.value_or(ClusterOptions()).nodes;
}

bool leaves_room(const RunRequest& request) {
  return request.options.rebalances() && !request.processes;
}

std::uint32_t most_processes(PortRange ports) {
  return ports.first == 0 ? kMaxProcesses : std::min(kMaxProcesses, ports.last - ports.first + 1U);
}

bool starts_beside_root(WorkerId worker, const TreeOptions& options) {
  const Placement placement(options);
  return !options.cluster ||
         (options.cluster->root_works && placement.home_of(placement.process_of(worker)) == 0);
}

void check(const FaultSpec& fault, const TreeOptions& options) {
  if (fault.worker.value >= options.workers) {
    throw InputError(fmt::format("--fault {} names worker {}, but the run has workers 0 to {}",
                                 to_string(fault), fault.worker.value, options.workers - 1));
  }
  if (fault.needs_processes() && options.processes == 0) {
    throw InputError(fmt::format("--fault {} needs a worker process, but --processes 0 starts none",
                                 to_string(fault)));
  }
  const bool of_device =
      fault.kind == FaultSpec::Kind::kDeviceLost || fault.kind == FaultSpec::Kind::kDeviceBusy;
  if (of_device && options.devices.empty()) {
    throw InputError(
        fmt::format("--fault {} needs a GPU, but this run is on the CPU", to_string(fault)));
  }
  const bool beside_root = starts_beside_root(fault.worker, options);
  if (fault.kind == (beside_root ? FaultSpec::Kind::kKillNode : FaultSpec::Kind::kKillRoot)) {
    throw InputError(fmt::format("--fault {} needs a worker that is {}on the root's host",
                                 to_string(fault), beside_root ? "not " : ""));
  }
  if (fault.kind == FaultSpec::Kind::kHang && !options.superstep_timeout) {
    throw InputError(
        fmt::format("--fault {} would never end without --superstep-timeout", to_string(fault)));
  }
}

}  // namespace

std::uint32_t usable_cores(const fs::path& root) {
  const auto allowed = static_cast<std::uint32_t>(allowed_cores().size());
  return std::max(1U, std::min(allowed, cores_in_quota(root)));
}

std::uint32_t choose_workers(const RunRequest& request, std::optional<std::uint64_t> input_bytes,
                             std::uint32_t cores, std::size_t gpus) {
  if (request.workers) return *request.workers;
  const std::uint32_t nodes = nodes_of(request.options);
  const std::uint32_t growth = leaves_room(request) ? kRoomToGrow : 1;
  const std::uint32_t most =
      request.options.cluster ? kMostDefaultWorkersOnNode : kMostDefaultWorkers;
  std::uint64_t useful = std::uint64_t{growth} * std::min(cores, most);
  if (input_bytes && !request.interpreted)
    useful = std::min(useful, *input_bytes / nodes / kInputBytesPerWorker);
  if (useful < cores && !request.interpreted)
    useful = best_divisor(cores, static_cast<std::uint32_t>(useful));
  // Two workers on one GPU trade values through the host's memory, so only growth justifies that.
  useful = gpus != 0 ? growth * gpus : std::max<std::uint64_t>(useful, kLeastDefaultWorkers);
  const std::uint32_t each =
      std::max(static_cast<std::uint32_t>(useful), request.processes.value_or(0));
  return std::min(each * nodes, kMaxWorkers);
}

std::uint32_t tolerated_workers(const RunRequest& request, std::uint32_t workers) {
  const auto [amount, percent] = request.tolerance.value_or(Tolerance{});
  return static_cast<std::uint32_t>(
      std::min(percent ? amount * workers / 100 : amount, workers - 1.0));
}

TreeOptions lay_out(const RunRequest& request, std::uint32_t workers, std::uint32_t cores,
                    const std::vector<int>& gpus) {
  TreeOptions options = request.options;
  options.workers = workers;
  options.devices = gpus;
  options.falls_back_to_cpu =
      request.device == DevicePreference::kAuto || request.device == DevicePreference::kPreferCuda;
  // The kernels of two processes on one GPU only take turns, but a host can give away no less than
  // a process.
  const std::uint32_t least = gpus.empty() || leaves_room(request) ? kLeastDefaultWorkers : 1;
  const std::uint32_t processes =
      std::max(gpus.empty() ? cores : static_cast<std::uint32_t>(gpus.size()), least);
  const std::uint32_t nodes = nodes_of(options);
  options.processes = std::min(workers, request.processes.value_or(processes) * nodes);
  if (request.interpreted) options.processes = workers;
  const std::uint32_t on_a_host = std::max(1U, (options.processes + nodes - 1) / nodes);
  if (on_a_host > kMaxProcesses) {
    throw InputError(fmt::format("each worker of this job is a process, and a host runs at most {}",
                                 kMaxProcesses));
  }
  options.threads = request.threads.value_or(std::max(1U, cores / on_a_host));
  if (options.cluster) {
    options.cluster->root_cores = cores;
    options.cluster->most_processes = most_processes(request.cluster.ports);
    options.cluster->threads_follow_cores = !request.threads;
  }
  options.restarts.tolerated_workers = tolerated_workers(request, workers);
  for (const FaultSpec& fault : request.faults) check(fault, options);
  return options;
}

}  // namespace understudy::engine
