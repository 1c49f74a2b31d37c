// The threads that carry out one attempt's tasks, so that its actor never computes or waits for a
// disk: one for the job, one for the log and one for checkpoints.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "actors/protocol/worker_protocol.hpp"
#include "actors/runtime/job_runner.hpp"
#include "base/task_thread.hpp"
#include "persistence/mailbox_log.hpp"
#include "persistence/reclaiming_file_system.hpp"

namespace understudy::engine {

class WorkerExecutor {
 public:
  using Answer = std::function<void(WorkerProtocol&)>;

  /// Both are called on the executor's threads.
  struct Listener {
    std::function<void(Answer)> on_answer;
    std::function<void(Failure)> on_failure;
  };

  /// No task begins before those of `predecessor`, the worker's last executor if any, have ended.
  WorkerExecutor(std::shared_ptr<const WorkerContext> context, Address self, Epoch epoch,
                 std::shared_ptr<WorkerExecutor> predecessor);
  WorkerExecutor(const WorkerExecutor&) = delete;
  WorkerExecutor& operator=(const WorkerExecutor&) = delete;
  ~WorkerExecutor() { join(); }

  /// Call it once, before the first task.
  void begin(Listener listener);

  void take(task::Restore task);
  void take(task::Compute task);
  void take(task::Log task);
  void take(task::ReadLog task);
  void take(task::TrimLog task);

  /// The worker has sent its arrival for the latest round.
  void on_arrived();

  /// No further task begins. Job code that is running cannot be interrupted.
  void cancel();

  /// Cancels, waits for the running tasks and destroys the job. No task may be given after it.
  void join();

 private:
  struct Cancelled {};

  void post(TaskThread& thread, std::function<void()> task);
  void fail(const Failure& failure);
  void answer(RoundResult result);
  void load();
  void superstep(task::Compute task);
  void checkpoint(const Release& release, const Mailbox& mailbox);

  std::shared_ptr<const WorkerContext> context_;
  Address self_;
  Epoch epoch_;
  std::shared_ptr<WorkerExecutor> predecessor_;
  Listener listener_;
  Place place_;  ///< Of the latest round.

  ReclaimingFileSystem disk_;
  FaultInjector injector_;
  BatchBuffers buffers_;
  std::optional<JobRunner> runner_;  ///< Only the job thread uses it. `join` destroys it.
  MailboxLog log_;
  WorkerCheckpoints checkpoints_;

  BlockingQueue<Mailbox> load_mailboxes_;
  TaskThread job_thread_;
  TaskThread log_thread_;
  TaskThread checkpoint_thread_;
};

}  // namespace understudy::engine
