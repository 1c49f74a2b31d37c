// Heartbeats between the root and its nodes, on a thread and on connections of their own.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <condition_variable>
#include <ctime>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "messages/ids.hpp"
#include "messages/seconds.hpp"
#include "messages/tls.hpp"

namespace understudy::engine {

/// It speaks for the thread that constructs it. While that thread runs or waits for a processor it
/// sends heartbeats, so that one long handler is not taken for a frozen host. It sends none while
/// that thread is blocked.
class Heartbeats {
 public:
  /// `on_heard` is called on this object's thread.
  Heartbeats(Seconds interval, std::function<void(ProcessId)> on_heard);

  /// Beats on the session until that ends. Any thread may call it.
  void add(ProcessId peer, std::shared_ptr<Session> session);

 private:
  void beat_until(const std::stop_token& stop);
  bool is_owner_at_work();
  /// Returns whether the session goes on.
  bool exchange(ProcessId peer, Session& session, bool beats) const;

  Seconds interval_;
  std::function<void(ProcessId)> on_heard_;
  pid_t owner_;
  clockid_t owner_clock_ = 0;
  std::chrono::nanoseconds owner_time_{0};

  std::mutex mutex_;
  std::condition_variable_any stopping_;
  std::map<ProcessId, std::shared_ptr<Session>> sessions_;
  std::jthread thread_;
};

}  // namespace understudy::engine
