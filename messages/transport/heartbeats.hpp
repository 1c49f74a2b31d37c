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

#include "base/seconds.hpp"
#include "messages/protocol/ids.hpp"
#include "messages/transport/tls.hpp"

namespace understudy::engine {

/// Sends heartbeats while the thread that constructed it is running or runnable, so that one long
/// handler is not mistaken for a frozen host. It sends none while that thread is blocked.
class Heartbeats {
 public:
  /// `on_heard` is called on this object's thread.
  Heartbeats(Seconds interval, std::function<void(ProcessId)> on_heard);

  /// Beats on the session until that ends. Any thread may call it.
  void add(ProcessId peer, std::shared_ptr<Session> session);

 private:
  void beat_until(const std::stop_token& stop);
  bool is_owner_running();
  /// Returns whether the session is still open.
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
