// Nodes that the root starts itself, through ssh.
#pragma once

#include <sys/types.h>

#include <functional>
#include <list>
#include <string>
#include <thread>
#include <vector>

#include "base/files/descriptor.hpp"

namespace understudy::engine {

/// Each gets its key on standard input. When that closes, a node ends unless it can fail over.
class SshNodes {
 public:
  struct Plan {
    std::string ssh;  ///< A shell command.
    std::vector<std::string> hosts;
    std::vector<std::string> command;
    std::string key;
    /// Called on another thread when an ssh ends before this object does.
    std::function<void(const std::string& host, int status)> on_end;
  };

  /// Throws std::system_error.
  explicit SshNodes(Plan plan);
  SshNodes(const SshNodes&) = delete;
  SshNodes& operator=(const SshNodes&) = delete;
  /// Gives them a moment to end, and then kills each ssh that is left.
  ~SshNodes();

  /// The run goes on under another root, so the destructor is to leave each ssh running.
  void leave_running() { leaves_running_ = true; }

 private:
  struct Child {
    std::string host;
    pid_t pid = 0;  ///< 0 once it is reaped.
    Descriptor input;
  };

  void start(const std::string& host);
  /// Returns whether any is left.
  bool reap(bool tell);
  void end_all();

  Plan plan_;
  std::list<Child> children_;
  bool leaves_running_ = false;
  std::jthread watcher_;
};

}  // namespace understudy::engine
