// An error as a return value. An operation that can fail returns std::optional<Error>.
#pragma once

#include <string>

namespace understudy::engine {

struct Error {
  std::string message;

  bool operator==(const Error&) const = default;
};

}  // namespace understudy::engine
