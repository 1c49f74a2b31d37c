// Turns what the coordinator does into events for the user. It takes no decisions.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "supervision/core/actions.hpp"

namespace understudy::engine {

class EventEmitter {
 public:
  EventEmitter(std::uint32_t workers, RootActions& actions);

  void on_started(Address address, Place place);
  /// The attempt goes on from where the last was held, so it is no part of a recovery.
  void on_continued(Address address);
  /// An epoch begins here.
  void on_began(Place place);
  /// The run has moved on, perhaps by many supersteps.
  void on_reached(Place from, Place to);
  void on_progress(WorkerId worker, const Progress& progress);
  void on_notes(WorkerId worker, const Position& position, const std::vector<std::string>& notes);
  void on_failed(WorkerId worker, const Failure& failure, const std::string& output,
                 const Position& reached, Seconds now);

  /// Call these before the `on_started` of the new attempts. `from` is null for the input.
  void on_confined_restart(const Checkpoint* from);
  void on_rollback(const Checkpoint* from, const std::string& cause, const Position& reached,
                   Seconds now);
  void on_dropped(WorkerId worker, const std::string& cause);
  void on_succeeded();

  /// Ends a recovery whose workers are all back.
  void settle(Seconds now);
  /// Reports the workers that have changed between running and waiting.
  void sample();

  event::WorkerProgress progress_of(WorkerId worker) const {
    const Worker& one = workers_[worker.value];
    return {one.attempt, one.state, one.stats};
  }

  /// The round at which the recovery under way ends; 0 if there is none.
  Round recovery_target() const { return recovery_ ? recovery_->target.round : Round(); }

  /// Warns, unless there has been a warning on this topic.
  void warn_once(const std::string& topic, std::string text);
  void emit(Event event) { actions_->emplace_back(std::move(event)); }

 private:
  struct Worker {
    Attempt attempt;
    WorkerState state = WorkerState::kLoading;
    std::optional<WorkerState> emitted;
    AttemptStats stats;
  };

  struct Recovery {
    event::RecoveryEnded summary;
    Seconds began;
    Position target;  ///< Where the run was.
    std::set<WorkerId> restarted;
    std::set<WorkerId> catching_up;
  };

  Recovery& begin_recovery(const std::string& cause, const Position& reached, Seconds now);
  void recover_from(const Checkpoint* from);
  void change(WorkerId worker, WorkerState state);
  void emit_state(WorkerId worker);

  RootActions* actions_;
  std::vector<Worker> workers_;
  std::vector<Round> next_note_round_;  ///< By worker: notes of earlier rounds were emitted.
  std::optional<Recovery> recovery_;
  std::set<std::string> notes_;
  std::set<std::string> warned_of_;
};

}  // namespace understudy::engine
