// Which process each worker lives in.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "messages/ids.hpp"
#include "supervision/options.hpp"

namespace understudy::engine {

/// Neighbouring workers share a process, since they tend to trade the most. Workers that live in
/// the root's process count as process 0.
class Placement {
 public:
  explicit Placement(const TreeOptions& options)
      : workers_(options.workers), processes_(std::max(options.processes, 1U)) {}

  std::uint32_t processes() const { return processes_; }

  ProcessId process_of(WorkerId worker) const {
    return ProcessId(
        static_cast<std::uint32_t>(std::uint64_t{worker.value} * processes_ / workers_));
  }

  std::vector<WorkerId> workers_of(ProcessId process) const {
    std::vector<WorkerId> workers;
    for (WorkerId worker; worker.value < workers_; worker = worker.next()) {
      if (process_of(worker) == process) workers.push_back(worker);
    }
    return workers;
  }

  /// Spreads all workers evenly over `devices`, neighbours together.
  std::optional<int> device_of(WorkerId worker, const std::vector<int>& devices) const {
    if (devices.empty()) return std::nullopt;
    return devices[worker.value * devices.size() / workers_];
  }

 private:
  std::uint32_t workers_;
  std::uint32_t processes_;
};

}  // namespace understudy::engine
