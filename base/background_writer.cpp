#include "base/background_writer.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

namespace understudy::engine {
namespace {

constexpr std::size_t kMaxQueuedBytes = std::size_t{16} << 20U;
// A long text is written in pieces, so that a slow reader is not taken for a stalled one.
constexpr std::size_t kPieceBytes = std::size_t{64} << 10U;
constexpr std::chrono::milliseconds kReaderPollInterval{50};

}  // namespace

struct BackgroundWriter::Queue {
  using Clock = std::chrono::steady_clock;

  explicit Queue(Sink given) : sink(std::move(given)) {}

  void write_waiting(std::unique_lock<std::mutex>& lock) {
    while (!texts.empty()) {
      const std::string text = std::move(texts.front());
      texts.pop_front();
      const std::size_t gap = std::exchange(dropped, 0);
      for (std::size_t done = 0; done < text.size() && !closed; done += kPieceBytes) {
        lock.unlock();
        if (gap != 0 && done == 0) sink.on_dropped(gap);
        sink.write(std::string_view(text).substr(done, kPieceBytes));
        lock.lock();
        ++pieces_written;
        stalled = false;
      }
      bytes -= text.size();
      progress.notify_all();
    }
  }

  void write_until_closed() {
    std::unique_lock lock(mutex);
    while (!closed) {
      more.wait(lock, [this] { return closed || !texts.empty(); });
      write_waiting(lock);
    }
  }

  /// Waits until no more than `most` bytes are unwritten, or the reader has taken nothing for as
  /// long as `max_wait` returns.
  template <class MaxWait>
  bool wait_until_at_most(std::size_t most, const MaxWait& max_wait) {
    std::unique_lock lock(mutex);
    if (!has_thread) write_waiting(lock);
    std::uint64_t seen = pieces_written;
    for (Clock::time_point since = Clock::now(); bytes > most && !stalled;) {
      progress.wait_for(lock, kReaderPollInterval);
      if (std::exchange(seen, pieces_written) != pieces_written) since = Clock::now();
      const Clock::duration silence = Clock::now() - since;
      stalled = silence >= kMaxWait;
      if (silence >= max_wait()) break;
    }
    return bytes <= most;
  }

  const Sink sink;
  std::mutex mutex;
  std::condition_variable more;
  std::condition_variable progress;
  std::deque<std::string> texts;
  std::size_t bytes = 0;  ///< Of `texts`, plus the text being written.
  std::size_t dropped = 0;
  std::uint64_t pieces_written = 0;
  bool stalled = false;
  bool has_thread = false;
  bool closed = false;
};

BackgroundWriter::BackgroundWriter(Sink sink) : queue_(std::make_shared<Queue>(std::move(sink))) {}

BackgroundWriter::~BackgroundWriter() {
  const std::scoped_lock lock(queue_->mutex);
  queue_->closed = true;
  queue_->texts.clear();
  queue_->more.notify_one();
}

void BackgroundWriter::write(std::string_view text) {
  if (text.empty()) return;
  Queue& queue = *queue_;
  const std::scoped_lock lock(queue.mutex);
  while (!queue.texts.empty() && queue.bytes + text.size() > kMaxQueuedBytes) {
    queue.bytes -= queue.texts.front().size();
    queue.dropped += queue.texts.front().size();
    queue.texts.pop_front();
  }
  queue.texts.emplace_back(text);
  queue.bytes += text.size();
  queue.more.notify_one();
  try {
    // A thread that is stuck in a write cannot be joined.
    if (!queue.has_thread) std::thread([queue = queue_] { queue->write_until_closed(); }).detach();
    queue.has_thread = true;
  } catch (const std::system_error&) {
    return;  // At the limit on threads, whoever drains the text writes it.
  }
}

void BackgroundWriter::wait_for_room(const std::function<bool()>& give_up) {
  queue_->wait_until_at_most(kMaxQueuedBytes / 2,
                             [&] { return give_up() ? std::chrono::milliseconds(0) : kMaxWait; });
}

bool BackgroundWriter::drain(const std::function<bool()>& in_a_hurry) {
  return queue_->wait_until_at_most(
      0, [&] { return in_a_hurry && in_a_hurry() ? kMaxWait / 10 : kMaxWait; });
}

BackgroundWriter& standard_error() {
  // It is never destroyed, since threads of a run may outlive `main`.
  static auto* const writer = new BackgroundWriter(
      {[](std::string_view text) { write_patiently(STDERR_FILENO, text); },
       [](std::size_t bytes) {
         write_patiently(STDERR_FILENO,
                         "\nunderstudy: warning: " + std::to_string(bytes) +
                             " bytes were dropped here, since standard error was not being read\n");
       }});
  return *writer;
}

bool write_patiently(int fd, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(fd, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd wanted{.fd = fd, .events = POLLOUT};
      ::poll(&wanted, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace understudy::engine
