// A program that a test has started, with every process that it starts in turn.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace understudy::testing {

using Json = nlohmann::json;

/// The pause for a condition that starts a program.
inline constexpr std::chrono::milliseconds kSeldom{100};

/// Polls until `condition` holds. Throws after two minutes, which only a hang takes.
void await(const std::string& what, const std::function<bool()>& condition,
           std::chrono::milliseconds pause = std::chrono::milliseconds(2));

struct Ended {
  int status = 0;  ///< As a shell gives it: 128 more than the number of a fatal signal.
  std::string standard_output;
  std::string messages;  ///< Standard error.
  Json report;           ///< Null if there is none.
  std::vector<Json> events;

  bool says(const std::string& text) const { return messages.find(text) != std::string::npos; }
  std::vector<Json> all(const std::string& event) const;
};

class Running {
 public:
  /// Runs `command` with /bin/sh in `folder`, in a process group of its own. It should end in
  /// `exec`, and send events to `prefix`.events and the report to `prefix`.report.
  Running(const std::filesystem::path& folder, std::filesystem::path prefix,
          const std::string& command);
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  /// Kills whatever is left of the group.
  ~Running();

  pid_t pid() const { return pid_; }
  bool has_ended() const;
  std::string messages() const;

  /// All so far.
  const std::vector<Json>& events();
  /// Waits for an event that has all of `fields`.
  Json await_event(const Json& fields);
  /// The process of the worker's newest attempt, once there is one.
  pid_t pid_of(int worker);

  void signal_root(int signal) const;
  /// As a terminal does.
  void signal_group(int signal) const;
  /// Does nothing and returns false unless `worker_process` is now a child of the root.
  bool signal_child(pid_t worker_process, int signal) const;

  /// Waits for the root. Throws if a process outlives a root that exited, or stays on after one
  /// that was killed.
  Ended wait();

 private:
  bool reap_group() const;
  std::filesystem::path file(const char* suffix) const { return prefix_.string() + suffix; }

  std::filesystem::path prefix_;
  pid_t pid_ = 0;
  bool reaped_ = false;
  std::size_t bytes_read_ = 0;
  std::vector<Json> events_;
};

}  // namespace understudy::testing
