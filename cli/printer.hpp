// Writing to standard error.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace understudy::engine {

/// One line for the user, at once.
void say(const std::string& line);

/// Writes on a thread of its own. A terminal that is paused, or a pager that is not read, must not
/// hold up the root: its nodes would give it up.
class Printer {
 public:
  /// Past a few megabytes that are still to be written, text is dropped.
  void print(const std::string& text);

  /// Returns when all is written.
  void finish();

 private:
  void write_until(const std::stop_token& ending);

  std::mutex mutex_;
  std::condition_variable_any more_;
  std::string waiting_;
  std::jthread writer_{[this](const std::stop_token& ending) { write_until(ending); }};
};

}  // namespace understudy::engine
