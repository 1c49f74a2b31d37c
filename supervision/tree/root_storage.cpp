#include "supervision/tree/root_storage.hpp"

#include <system_error>

#include "persistence/checkpoint.hpp"

namespace understudy::engine {

void RootStorage::take(action::Commit commit) {
  thread_.post([this, commit = std::move(commit)] {
    Committed committed;
    try {
      plan_->commit(commit.checkpoints);
    } catch (const std::system_error& error) {
      committed = {.error = Error{error.what()}};
    } catch (const std::exception& error) {
      committed = {.error = Error{error.what()}, .fatal = true};
    }
    answers_->send(std::move(committed));
  });
}

void RootStorage::take(action::Publish publish) {
  thread_.post([this, publish = std::move(publish)] {
    SnapshotStored stored;
    try {
      stored.events = plan_->publish(publish.snapshot);
    } catch (const std::exception& error) {
      stored.error = Error{error.what()};
    }
    answers_->send(std::move(stored));
  });
}

void RootStorage::take(action::Prune prune) {
  thread_.post([this, prune = std::move(prune)] {
    prune_checkpoints(plan_->store, prune.kept, prune.epoch, prune.round);
  });
}

}  // namespace understudy::engine
