// Writes to a file, pipe or terminal without blocking the caller.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

namespace understudy::engine {

/// Writes on its own thread, so that a stalled reader cannot block a run. If more than 16 MiB are
/// queued, the oldest text is dropped. Thread-safe.
class BackgroundWriter {
 public:
  /// A reader that reads nothing for this long counts as stalled.
  static constexpr std::chrono::milliseconds kMaxWait{10'000};

  /// Both run on the writing thread, which may outlive this object. They must not throw.
  struct Sink {
    std::function<void(std::string_view text)> write;
    std::function<void(std::size_t bytes)> on_dropped;
  };

  explicit BackgroundWriter(Sink sink);
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;
  /// Drops what is still waiting.
  ~BackgroundWriter();

  void write(std::string_view text);

  /// For a source that can be slowed down: waits until half of the buffer is free, unless the
  /// reader has stalled or `give_up` returns true.
  void wait_for_room(const std::function<bool()>& give_up);

  /// Returns whether everything was written. Gives up if the reader reads nothing for `kMaxWait`,
  /// or for a tenth of that once `in_a_hurry` returns true.
  bool drain(const std::function<bool()>& in_a_hurry = {});

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

/// For all that a run writes to standard error. Drain it before the process exits.
BackgroundWriter& standard_error();

/// Like `write_all`, but it also waits for a descriptor that another process has made non-blocking.
bool write_patiently(int fd, std::string_view text);

}  // namespace understudy::engine
