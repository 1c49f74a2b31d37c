// The threads that carry out one attempt's tasks, so that its actor never computes or waits for a
// disk: one for the job, one for the log and one for checkpoints.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "actors/job_instance.hpp"
#include "actors/saboteur.hpp"
#include "actors/stopwatch.hpp"
#include "actors/task_thread.hpp"
#include "actors/worker_protocol.hpp"
#include "persistence/mailbox_log.hpp"
#include "persistence/reclaiming_file_system.hpp"

namespace understudy::engine {

class Crew {
 public:
  using Answer = std::function<void(WorkerProtocol&)>;

  /// Both are called on the crew's threads.
  struct Listener {
    std::function<void(Answer)> on_answer;
    std::function<void(Failure)> on_failure;
  };

  /// No task begins before those of `predecessor`, the worker's last crew if any, have ended.
  Crew(std::shared_ptr<const WorkerContext> context, Address self, Epoch epoch,
       std::shared_ptr<Crew> predecessor);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { join(); }

  /// Call it once, before the first task.
  void begin(Listener listener);

  void take(task::Restore task);
  void take(task::Compute task);
  void take(task::Log task);
  void take(task::Recall task);
  void take(task::TrimLog task);

  /// The worker has reported that it has run the last round that was given.
  void on_arrived();

  /// No further task begins. Job code that is running cannot be interrupted.
  void cancel();

  /// Cancels, waits for the running tasks and destroys the job. No task may be given after it.
  void join();

 private:
  struct Cancelled {};
  class JobCall;

  void post(TaskThread& thread, std::function<void()> task);
  void fail(const Failure& failure);
  void answer(RoundResult result);
  JobInstance& new_job();

  RoundResult load();
  Mailbox exchange(RoundResult result);
  void keep(std::span<const std::byte> notes);
  Answer restore(Round round, const CheckpointFiles& files);
  Answer reload(Round round);
  void superstep(task::Compute task);
  void show_witness(const task::Compute& task, const RoundSummary& summary, bool relay) const;
  void finish(const Cue& cue, Mailbox mailbox);
  WorkerOutput write_parts(const Cue& cue, bool repeats, const std::function<void(Output&)>& write);
  void checkpoint(const Release& release, const Mailbox& mailbox);

  std::shared_ptr<const WorkerContext> context_;
  Address self_;
  Epoch epoch_;
  std::shared_ptr<Crew> predecessor_;
  Listener listener_;
  Place place_;  ///< Of the last round that was given.

  ReclaimingFileSystem disk_;
  Saboteur saboteur_;
  PostOffice post_office_;
  std::optional<JobInstance> job_;
  AttemptFigures figures_;
  std::optional<Stopwatch> weighed_;  ///< Since the memory in `figures_` was measured.
  MailboxLog log_;
  WorkerCheckpoints checkpoints_;

  BlockingQueue<Mailbox> load_mailboxes_;
  TaskThread job_thread_;
  TaskThread log_thread_;
  TaskThread checkpoint_thread_;
};

}  // namespace understudy::engine
