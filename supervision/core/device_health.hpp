// Counts GPU failures, and tracks which GPUs a host's processes may still use.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "messages/protocol/worker_messages.hpp"
#include "supervision/core/options.hpp"

namespace understudy::engine {

class DeviceHealth {
 public:
  DeviceHealth(const TreeOptions& options, std::vector<int> devices);

  /// For a process that is started now. It keeps them for its life; none means the CPU.
  const std::vector<int>& usable() const { return usable_; }
  void on_spawn(ProcessId process) { given_[process] = usable_; }

  /// Nothing if the worker is on the CPU.
  std::optional<int> device_of(WorkerId worker, const Hosting& hosting) const;

  /// Counts a failure of the worker's device while the run is at `round`. Returns the device if it
  /// has now failed too often, and so is no longer usable.
  std::optional<int> record_failure(WorkerId worker, const Hosting& hosting, FailureKind kind,
                                    Round round, Seconds now);

 private:
  struct FailureCount {
    std::uint32_t weight = 0;
    Round round;
    Seconds time{0};
  };

  TreeOptions options_;
  std::vector<int> usable_;
  std::map<ProcessId, std::vector<int>> given_;
  /// By device and process, since one fault affects all the processes that share a device.
  std::map<std::pair<int, ProcessId>, FailureCount> failure_counts_;
};

}  // namespace understudy::engine
