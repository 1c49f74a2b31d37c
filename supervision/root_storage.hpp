// The thread on which the root waits for the disk, so that its actor never does.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "actors/task_thread.hpp"
#include "messages/actor_system.hpp"
#include "supervision/actions.hpp"
#include "supervision/tree_plan.hpp"

namespace understudy::engine {

/// The answer to `action::Commit`.
struct Committed {
  std::string error;
  bool fatal = false;  ///< The run cannot go on after that error.
};

/// The answer to `action::Publish`.
struct SnapshotStored {
  std::vector<Event> events;
  std::string error;
};

/// The answer to `RootStorage::report_when_idle`.
struct StorageIdle {};

/// It carries the actions out in order.
class RootStorage {
 public:
  /// `plan` outlives this object.
  RootStorage(const TreePlan& plan, std::shared_ptr<Postbox> answers)
      : plan_(&plan), answers_(std::move(answers)) {}

  void take(action::Commit commit);
  void take(action::Publish publish);
  void take(action::Prune prune);

  /// Answers once the actions so far are done.
  void report_when_idle() {
    thread_.post([this] { answers_->send(StorageIdle{}); });
  }

  /// Waits for the action under way, and drops the others.
  void join() { thread_.join(); }

 private:
  const TreePlan* plan_;
  std::shared_ptr<Postbox> answers_;
  TaskThread thread_;
};

}  // namespace understudy::engine

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Committed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::StorageIdle)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::SnapshotStored)
