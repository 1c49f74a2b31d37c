// The threads of one attempt, so that its actor never computes or waits for a disk: one for the
// job and its barriers, one for the log's files and for requests from other hosts, and one for
// checkpoints.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "actors/faults/fault_injector.hpp"
#include "actors/protocol/outgoing.hpp"
#include "actors/runtime/job_runner.hpp"
#include "actors/runtime/progress_board.hpp"
#include "actors/runtime/protocol_inbox.hpp"
#include "actors/runtime/worker_context.hpp"
#include "base/task_thread.hpp"
#include "persistence/reclaiming_file_system.hpp"
#include "persistence/segment_files.hpp"

namespace understudy::engine {

class WorkerExecutor {
 public:
  using Message = std::variant<PeerMessage, WorkerStatus>;

  /// Both are called on the executor's threads.
  struct Listener {
    std::function<void(std::vector<Message>)> send;
    std::function<void(Failure)> on_failure;
  };

  /// `start` holds a `Start`. The job begins once the threads of `predecessor`, the worker's last
  /// executor if any, have ended.
  WorkerExecutor(std::shared_ptr<const WorkerContext> context, WorkerCommand start,
                 std::shared_ptr<WorkerExecutor> predecessor);
  WorkerExecutor(const WorkerExecutor&) = delete;
  WorkerExecutor& operator=(const WorkerExecutor&) = delete;
  ~WorkerExecutor() { join(); }

  Address address() const { return start_.to; }

  /// Call it once, before any of the next five.
  void begin(Listener listener);

  void on_command(WorkerCommand command);
  void on_peer_message(PeerMessage message);
  void on_peer_links(std::vector<WorkerId> peers);
  void on_connection(Address peer, std::shared_ptr<Session> session);
  /// Nothing if there has been none since the last call.
  std::optional<Progress> sample_progress() { return board_.sample_if_changed(); }

  /// The job is unwound at its next barrier. Job code that is running cannot be interrupted.
  void cancel();
  /// Cancels, waits for the threads and destroys the job.
  void join();

 private:
  void post(TaskThread& thread, Place place, std::function<void()> task);
  void run_job();
  void succeed(WorkerExecutor& last);
  void act(std::vector<WorkerAction> actions);
  void spill(const Spill& spill);
  void write_checkpoint(const RoundHeader& header, const WorkerCheckpoints::CapturedState& captured,
                        Stopwatch stopwatch);
  void send_status(decltype(WorkerStatus::body) body) const;

  std::shared_ptr<const WorkerContext> context_;
  WorkerCommand start_;
  Epoch epoch_;
  std::shared_ptr<WorkerExecutor> predecessor_;
  Listener listener_;
  ReclaimingFileSystem disk_;
  FaultInjector injector_;
  SegmentFiles segments_;
  WorkerCheckpoints checkpoints_;
  std::optional<CheckpointFiles> written_;  ///< The newest. Only the checkpoint thread sets it.
  std::optional<HeldState> held_;
  ProtocolInbox inbox_;
  ProgressBoard board_;
  Outgoing outgoing_;                ///< Only the log thread uses it.
  std::optional<JobRunner> runner_;  ///< Only the job thread uses it. `join` destroys it.
  TaskThread job_thread_;
  TaskThread log_thread_{TaskThread::Start::kWithFirstTask};
  TaskThread checkpoint_thread_{TaskThread::Start::kWithFirstTask};
};

}  // namespace understudy::engine
