#pragma once

#include <variant>

#include "messages/protocol.hpp"

namespace understudy::engine::simulation {

/// One attempt has ended in a process that lives on.
struct FailureNotice {
  Address from;
  Failure failure;
};

/// What crosses a link.
using Message = std::variant<Order, Letter, Report, FailureNotice>;

}  // namespace understudy::engine::simulation
