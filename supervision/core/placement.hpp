// Which process each worker lives in, and which node each process starts on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "messages/protocol/worker_messages.hpp"
#include "supervision/core/options.hpp"

namespace understudy::engine {

/// Neighbouring workers share a process and a node, since they tend to communicate most. Workers
/// that live in the root's process count as process 0.
class Placement {
 public:
  explicit Placement(const TreeOptions& options)
      : workers_(options.workers),
        processes_(std::max(options.processes, 1U)),
        homes_(std::min(options.cluster.value_or(ClusterOptions()).nodes, processes_)) {}

  std::uint32_t processes() const { return processes_; }

  ProcessId process_of(WorkerId worker) const {
    return ProcessId(part_of(worker.value, workers_, processes_));
  }

  WorkerRange range_of(ProcessId process) const {
    return {WorkerId(start_of(process.value, workers_, processes_)),
            WorkerId(start_of(process.value + 1, workers_, processes_))};
  }

  std::vector<WorkerId> workers_of(ProcessId process) const {
    std::vector<WorkerId> workers;
    const WorkerRange range = range_of(process);
    for (WorkerId worker = range.first; worker < range.end; worker = worker.next()) {
      workers.push_back(worker);
    }
    return workers;
  }

  /// A process's home is the node that it starts on if the run's initial nodes are equal, as an
  /// index among them.
  std::uint32_t home_of(ProcessId process) const {
    return part_of(process.value, processes_, homes_);
  }

  /// Spreads the first workers of a host evenly over its `devices`, neighbours together. Those that
  /// come later take turns.
  static std::optional<int> device_of(WorkerId worker, const Hosting& hosting,
                                      const std::vector<int>& devices) {
    if (devices.empty()) return std::nullopt;
    const std::size_t rank = worker.value - hosting.neighbours.first.value;
    if (hosting.workers_before > 0)
      return devices[(hosting.workers_before + rank) % devices.size()];
    return devices[rank * devices.size() / hosting.neighbours.size()];
  }

 private:
  // `count` items are split evenly into `parts`.
  static std::uint32_t part_of(std::uint64_t item, std::uint32_t count, std::uint32_t parts) {
    return static_cast<std::uint32_t>(item * parts / count);
  }
  static std::uint32_t start_of(std::uint64_t part, std::uint32_t count, std::uint32_t parts) {
    return static_cast<std::uint32_t>((part * count + parts - 1) / parts);
  }

  std::uint32_t workers_;
  std::uint32_t processes_;
  std::uint32_t homes_;
};

}  // namespace understudy::engine
