// The thread on which the root waits for the disk, so that its actor never does.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "base/task_thread.hpp"
#include "messages/transport/actor_system.hpp"
#include "supervision/core/actions.hpp"
#include "supervision/tree/tree_plan.hpp"

namespace understudy::engine {

/// The answer to `action::Commit`.
struct Committed {
  std::optional<Error> error;
  bool fatal = false;  ///< The run cannot continue after that error.
};

/// The answer to `action::Publish`.
struct SnapshotStored {
  std::vector<Event> events;
  std::optional<Error> error;
};

/// The answer to `RootStorage::report_when_idle`.
struct StorageIdle {};

/// Carries out the actions in order.
class RootStorage {
 public:
  /// `plan` outlives this object.
  RootStorage(const TreePlan& plan, std::shared_ptr<ActorHandle> answers)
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
  std::shared_ptr<ActorHandle> answers_;
  TaskThread thread_;
};

}  // namespace understudy::engine

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Committed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::StorageIdle)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::SnapshotStored)
