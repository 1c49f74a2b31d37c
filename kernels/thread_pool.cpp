#include "kernels/thread_pool.hpp"

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <exception>
#include <utility>

namespace understudy::engine {
namespace {

// Loops often follow each other closely, and waking a thread takes about this long.
constexpr std::chrono::microseconds kPollingTime{100};

// More claims balance the threads better; fewer contend less for the counter.
constexpr std::size_t kClaimsPerThread = 16;

thread_local bool in_loop = false;

template <class Condition>
bool poll_briefly(const Condition& holds) {
  if (holds()) return true;
  const auto deadline = std::chrono::steady_clock::now() + kPollingTime;
  while (!holds() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  return holds();
}

}  // namespace

class ThreadPool::Loop {
 public:
  Loop(std::size_t count, Task task, const void* context, unsigned threads)
      : count_(count),
        claim_(std::max<std::size_t>(1, count / (kClaimsPerThread * threads))),
        task_(task),
        context_(context) {
    std::fegetenv(&environment_);
  }

  std::size_t count() const { return count_; }
  bool has_work() const { return next_ < count_; }

  void work() {
    try {
      for (std::size_t first = 0; (first = next_.fetch_add(claim_)) < count_;) {
        const std::size_t end = std::min(count_, first + claim_);
        for (std::size_t index = first; index < end; ++index) task_(context_, index);
      }
    } catch (...) {
      next_ = count_;
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  /// With the caller's rounding and denormals, so that no result depends on which thread ran.
  void work_as_helper() {
    std::fesetenv(&environment_);
    work();
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  std::atomic<unsigned>& helpers() { return helpers_; }

 private:
  const std::size_t count_;
  const std::size_t claim_;
  const Task task_;
  const void* const context_;
  std::fenv_t environment_{};
  std::atomic<std::size_t> next_ = 0;
  std::atomic<unsigned> helpers_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

ThreadPool::~ThreadPool() {
  std::unique_lock lock(mutex_);
  closing_ = true;
  ++offers_;
  lock.unlock();
  work_offered_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::run(std::size_t count, Task task, const void* context) {
  Loop loop(count, task, context, threads_);
  const bool nested = in_loop;
  open(loop, nested);
  in_loop = true;
  loop.work();
  in_loop = nested;
  close(loop, nested);
  loop.rethrow_failure();
}

void ThreadPool::open(Loop& loop, bool nested) {
  std::unique_lock lock(mutex_);
  while (helpers_.size() + 1 < threads_) helpers_.emplace_back([this] { help(); });
  open_.push_back(&loop);
  computing_ += nested ? 0 : 1;
  ++offers_;
  const std::size_t idle = threads_ - std::min(computing_, threads_);
  lock.unlock();
  for (std::size_t woken = 0; woken < idle && woken + 1 < loop.count(); ++woken) {
    work_offered_.notify_one();
  }
}

void ThreadPool::close(Loop& loop, bool nested) {
  std::unique_lock lock(mutex_);
  std::erase(open_, &loop);
  computing_ -= nested ? 0 : 1;
  if (loop_to_help() != nullptr) {
    ++offers_;
    work_offered_.notify_one();
  }
  lock.unlock();
  const auto finished = [&] { return loop.helpers() == 0; };
  if (poll_briefly(finished)) return;
  lock.lock();
  helpers_left_.wait(lock, finished);
}

ThreadPool::Loop* ThreadPool::loop_to_help() const {
  if (computing_ >= threads_) return nullptr;
  const auto found = std::ranges::find_if(open_, &Loop::has_work);
  return found != open_.end() ? *found : nullptr;
}

void ThreadPool::help() {
  in_loop = true;
  std::unique_lock lock(mutex_);
  while (!closing_) {
    if (Loop* loop = loop_to_help()) {
      ++computing_;
      ++loop->helpers();
      lock.unlock();
      loop->work_as_helper();
      lock.lock();
      --computing_;
      // The loop may be gone once its count of helpers is zero.
      if (--loop->helpers() == 0) helpers_left_.notify_all();
      continue;
    }
    const auto offered = [this, seen = offers_.load()] { return offers_ != seen; };
    lock.unlock();
    poll_briefly(offered);
    lock.lock();
    work_offered_.wait(lock, offered);
  }
}

}  // namespace understudy::engine
