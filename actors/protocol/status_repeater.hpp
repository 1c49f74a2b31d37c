// Keeps an attempt's newest status of each kind, to send again when a broken link is back.
#pragma once

#include <map>

#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine {

class StatusRepeater {
 public:
  void remember(const WorkerStatus& status) { newest_[status.body.index()] = status; }

  /// By kind.
  const std::map<std::size_t, WorkerStatus>& statuses() const { return newest_; }

 private:
  std::map<std::size_t, WorkerStatus> newest_;
};

}  // namespace understudy::engine
