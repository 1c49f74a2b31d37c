// The exception for a request that failed.
#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace understudy::engine {

/// Its message lacks the system's text for the code, which would speak of files and routes.
class StoreError : public std::system_error {
 public:
  StoreError(int code, const std::string& message)
      : std::system_error(code, std::generic_category()), message_(message) {}

  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  ///< Unlike a string, it is copied without throwing.
};

}  // namespace understudy::engine
