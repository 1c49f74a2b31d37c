// One step on the way from the bytes of a file to those that its reader sees.
#pragma once

#include <functional>
#include <stdexcept>
#include <string_view>

namespace understudy::engine {

using ByteSink = std::function<void(std::string_view bytes)>;

/// Why bytes cannot be unpacked. Whoever knows the name of their file makes an InputError of it.
class BadBytes : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Takes bytes in pieces of any size, and gives what it makes of them to a sink. Throws BadBytes.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  virtual void put(std::string_view bytes) = 0;
  /// Follows the last piece.
  virtual void end() = 0;
};

}  // namespace understudy::engine
