// Joins the statuses of a process's or a node's workers into one message, so that the coordinator's
// work for a barrier grows only with the node count. It may delay a status, but never drops one.
#pragma once

#include <array>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "messages/protocol/envelope.hpp"

namespace understudy::engine {

class StatusBatcher {
 public:
  explicit StatusBatcher(std::function<void(WorkerStatuses)> send) : send_(std::move(send)) {}

  /// A command is on its way to a worker.
  void on_command(const WorkerCommand& command) {
    const auto* release = std::get_if<Release>(&command.body);
    if (release == nullptr) return wait_for_nobody();
    if (!release->stop) kinds_[kArrivals].awaited.insert(command.to.worker);
    if (release->checkpoint) kinds_[kCheckpoints].awaited.insert(command.to.worker);
  }

  /// Holds the status until the other released workers have sent one of the same kind.
  void add(WorkerStatus status) {
    Kind& kind = kinds_.at(status.body.index());
    kind.awaited.erase(status.from.worker);
    kind.held.push_back(std::move(status));
    if (kind.awaited.empty()) send(kind);
  }

  /// Call it a few times a second, so that the root knows whom a long superstep is waiting for.
  void flush() {
    for (Kind& kind : kinds_) send(kind);
  }

  /// A worker has failed, or is being restarted. Until the next release, no status is held.
  void wait_for_nobody() {
    for (Kind& kind : kinds_) kind.awaited.clear();
    flush();
  }

 private:
  // Indices into the variant `WorkerStatus::body`.
  static constexpr std::size_t kArrivals = 0;
  static constexpr std::size_t kCheckpoints = 1;

  struct Kind {
    std::set<WorkerId> awaited;
    std::vector<WorkerStatus> held;
  };

  void send(Kind& kind) {
    if (!kind.held.empty()) send_({std::exchange(kind.held, {})});
  }

  std::function<void(WorkerStatuses)> send_;
  std::array<Kind, std::variant_size_v<decltype(WorkerStatus::body)>> kinds_;
};

}  // namespace understudy::engine
