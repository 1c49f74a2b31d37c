// A queue between threads, and a thread that runs tasks in order.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace understudy::engine {

/// The protocol bounds the queue: one round, a few snapshots, and one checkpoint per failure.
template <class T>
class BlockingQueue {
 public:
  void push(T item) {
    {
      const std::scoped_lock lock(mutex_);
      if (closed_) return;
      items_.push_back(std::move(item));
    }
    changed_.notify_one();
  }

  /// Waits for an item; nothing once the queue is closed.
  std::optional<T> pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || !items_.empty(); });
    if (closed_) return std::nullopt;
    T item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

  /// Drops all queued items and any that are pushed later.
  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    items_.clear();
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<T> items_;
  bool closed_ = false;
};

class TaskThread {
 public:
  enum class Start : bool { kAtOnce, kWithFirstTask };

  explicit TaskThread(Start start = Start::kAtOnce) {
    if (start == Start::kAtOnce) ensure_started();
  }
  TaskThread(const TaskThread&) = delete;
  TaskThread& operator=(const TaskThread&) = delete;
  ~TaskThread() { join(); }

  /// A task must not throw.
  void post(std::function<void()> task) {
    ensure_started();
    tasks_.push(std::move(task));
  }

  /// No further task begins.
  void cancel() { tasks_.close(); }

  /// Cancels, and waits for the task that is running.
  void join() {
    cancel();
    std::unique_lock lock(mutex_);
    started_ = true;
    lock.unlock();
    if (thread_.joinable()) thread_.join();
  }

 private:
  void ensure_started() {
    const std::scoped_lock lock(mutex_);
    if (started_) return;
    thread_ = std::thread([this] {
      while (const auto task = tasks_.pop()) (*task)();
    });
    started_ = true;
  }

  std::mutex mutex_;
  bool started_ = false;  ///< Or joined, after which it must not start.
  BlockingQueue<std::function<void()>> tasks_;
  std::thread thread_;
};

}  // namespace understudy::engine
