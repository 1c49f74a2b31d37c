#include "messages/transport/heartbeats.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <string>
#include <utility>

#include "base/process/proc_files.hpp"

namespace understudy::engine {

Heartbeats::Heartbeats(Seconds interval, std::function<void(ProcessId)> on_heard)
    : interval_(interval), on_heard_(std::move(on_heard)), owner_(::gettid()) {
  ::pthread_getcpuclockid(::pthread_self(), &owner_clock_);
  thread_ = std::jthread([this](const std::stop_token& stop) { beat_until(stop); });
}

void Heartbeats::add(ProcessId peer, std::shared_ptr<Session> session) {
  const std::scoped_lock lock(mutex_);
  sessions_[peer] = std::move(session);
}

void Heartbeats::beat_until(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stopping_.wait_for(lock, stop, interval_, [&] { return stop.stop_requested(); })) {
    const bool beats = is_owner_running();
    std::erase_if(sessions_,
                  [&](const auto& entry) { return !exchange(entry.first, *entry.second, beats); });
  }
}

bool Heartbeats::is_owner_running() {
  timespec time{};
  if (::clock_gettime(owner_clock_, &time) != 0) return false;
  const auto used = std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  return std::exchange(owner_time_, used) != used ||
         is_runnable("/proc/self/task/" + std::to_string(owner_));
}

// A heartbeat is one byte. The sockets do not block.
bool Heartbeats::exchange(ProcessId peer, Session& session, bool beats) const {
  static constexpr std::array<std::byte, 1> kBeat{};
  if (beats && !session.write(kBeat)) return false;
  std::array<std::byte, 1> beat{};
  std::optional<std::size_t> count = session.read(beat);
  if (count > 0U) on_heard_(peer);
  while (count > 0U) count = session.read(beat);
  return count.has_value();
}

}  // namespace understudy::engine
