// The root supervisor, as a state machine with no I/O: it keeps the processes and workers alive as
// the restart policy says, and holds the coordinator.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "supervision/core/coordinator.hpp"
#include "supervision/core/node_pool.hpp"
#include "supervision/core/placement.hpp"
#include "supervision/core/restart_policy.hpp"

namespace understudy::engine {

/// Times count from the start of the run. A command for a process that is not connected may be
/// dropped. Workers in the root's own process are process 0, which is spawned but never killed.
class Supervisor {
 public:
  Supervisor(const CoordinatorPlan& plan, std::uint64_t seed);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  void on_spawned(ProcessId process, int pid, Seconds now);
  /// The link to the process is new or back.
  void on_connected(ProcessId process, Seconds now);
  /// The process is gone for good. A failure with no culprit gets the run's current place.
  void on_exited(ProcessId process, Failure failure, const std::string& output, Seconds now);
  /// One attempt has ended in a process that lives on. It is harmless to repeat.
  void on_worker_failed(Address address, const Failure& failure, const std::string& output,
                        Seconds now);

  void on_node_joined(NodeId node, const std::string& name, int pid, Hardware hardware,
                      Seconds now);
  /// The node has already been told that it cannot take part.
  void on_node_refused(const node::Join& join, const std::string& problem, Seconds now);
  /// No more events will come for the node or its processes, which may still be running.
  void on_node_lost(NodeId node, const std::string& cause, Seconds now);
  void on_node_leaving(NodeId node, Seconds now);
  /// A process on one node repeatedly fails to connect to one on the other.
  void on_unreachable(NodeId from, NodeId to, Seconds now);

  void on_statuses(std::span<const WorkerStatus> statuses, Seconds now);
  void on_committed(const std::optional<Error>& error, Seconds now);
  void on_published(const std::optional<Error>& error, Seconds now);
  void on_tick(Seconds now);
  /// See `Coordinator::stop`. The run is aborted if that takes most of its grace period.
  void stop(Seconds now);
  void abort(Seconds now);
  void fail(Failed failed, Seconds now);

  /// What to do about the events so far, in order.
  RootActions take_actions();

  const Coordinator& coordinator() const { return coordinator_; }
  const NodePool& pool() const { return pool_; }

 private:
  using MoveStage = Coordinator::MoveStage;

  struct Process {
    enum class Status : std::uint8_t { kDown, kUp, kBeingKilled };
    Status status = Status::kDown;
    NodeId node;  ///< Where it runs. During a move, that is not where it is assigned.
    std::optional<int> pid;
    Seconds spawn_at{0};
  };

  struct Worker {
    std::optional<Seconds> restart_at;
    bool with_everyone = false;
    Attempt announced;
  };

  // supervisor_nodes.cpp
  void review_nodes(Seconds now);
  void shorten_wait_for_nodes(Seconds now);
  void dismiss(NodeId node, node::Dismissal::Kind kind, const std::string& cause, Seconds now);
  void lose_node(NodeId node, const std::string& cause, Seconds now);

  // supervisor_moves.cpp
  void review_balance_at(Seconds at, Seconds now);
  void review_balance(Seconds now);
  std::optional<Layout> plan_move(Seconds now) const;
  std::vector<WorkerId> workers_moved_by(const Layout& layout) const;
  void note_end_of_move(Seconds now);
  void continue_move(Seconds now);
  void begin_move(const Layout& layout, Seconds now);

  // supervisor.cpp
  void decide_restart(const std::vector<WorkerId>& workers, const Failure& failure,
                      bool whole_process, Seconds now);
  bool record_device_failure(WorkerId worker, const Failure& failure, Seconds now);
  void escalate_to_process(WorkerId culprit, const Failure& failure, Seconds now);
  void schedule(const std::vector<WorkerId>& workers, Seconds at);
  void restart_what_is_due(Seconds now);
  void announce();
  void advance(Seconds now);
  const Hosting& hosting_of(WorkerId worker) const {
    return pool_.assignment(placement_.process_of(worker)).hosting;
  }
  std::vector<WorkerId> remaining_workers_of(ProcessId process) const;

  RootActions actions_;
  TreeOptions options_;
  NodePool pool_;
  Placement placement_;
  std::vector<Process> processes_;
  std::vector<Worker> workers_;
  Coordinator coordinator_;
  RestartPolicy policy_;
  MovePolicy move_policy_;
  std::optional<Seconds> balance_review_;  ///< When a move may next be worthwhile.
  bool restarts_pending_ = true;
  Seconds wanting_nodes_since_{0};
  std::optional<Seconds> start_deadline_;  ///< After a takeover, the end of the wait for nodes.
  std::optional<Seconds> stop_deadline_;
};

}  // namespace understudy::engine
