// Joins the reports of a process's or a node's workers into one message, so that the coordinator's
// work for a barrier grows with the nodes. It only ever delays a report.
#pragma once

#include <array>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "messages/envelope.hpp"

namespace understudy::engine {

class Combiner {
 public:
  explicit Combiner(std::function<void(Reports)> send) : send_(std::move(send)) {}

  /// An order is on its way to a worker.
  void on_order(const Order& order) {
    const auto* release = std::get_if<Release>(&order.body);
    if (release == nullptr) return wait_for_nobody();
    if (!release->stop) kinds_[kArrivals].awaited.insert(order.to.worker);
    if (release->checkpoint) kinds_[kCheckpoints].awaited.insert(order.to.worker);
  }

  /// Holds the report until the other workers that were released have made one of its kind.
  void add(Report report) {
    Kind& kind = kinds_.at(report.body.index());
    kind.awaited.erase(report.from.worker);
    kind.held.push_back(std::move(report));
    if (kind.awaited.empty()) send(kind);
  }

  /// Call it a few times a second, so that the root knows whom a long superstep is waiting for.
  void flush() {
    for (Kind& kind : kinds_) send(kind);
  }

  /// A worker has failed, or is being restarted. Until the next release, reports go on at once.
  void wait_for_nobody() {
    for (Kind& kind : kinds_) kind.awaited.clear();
    flush();
  }

 private:
  // In the order of a report's bodies.
  static constexpr std::size_t kArrivals = 0;
  static constexpr std::size_t kCheckpoints = 1;

  struct Kind {
    std::set<WorkerId> awaited;
    std::vector<Report> held;
  };

  void send(Kind& kind) {
    if (!kind.held.empty()) send_({std::exchange(kind.held, {})});
  }

  std::function<void(Reports)> send_;
  std::array<Kind, std::variant_size_v<decltype(Report::body)>> kinds_;
};

}  // namespace understudy::engine
