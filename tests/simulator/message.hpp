#pragma once

#include <variant>

#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine::simulation {

/// One attempt has ended in a process that lives on.
struct FailureNotice {
  Address from;
  Failure failure;
};

/// What crosses a link.
using Message = std::variant<WorkerCommand, PeerMessage, WorkerStatus, FailureNotice>;

}  // namespace understudy::engine::simulation
