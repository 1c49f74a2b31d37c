// Turns what the coordinator does into events for the user. It takes no decisions.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "supervision/actions.hpp"

namespace understudy::engine {

class Chronicle {
 public:
  Chronicle(std::uint32_t workers, RootActions& actions);

  void on_started(Address address, const Cue& cue);
  void on_released(const Cue& cue);
  void on_arrived(WorkerId worker, const Cue& cue, const RoundSummary& summary);

  void on_failed(WorkerId worker, const Failure& failure, const std::string& output, const Cue& cue,
                 Seconds now);
  /// Call these before the `on_started` of the new attempts. `from` is null for the input.
  void on_confined_restart(const Checkpoint* from);
  void on_rollback(const Checkpoint* from, const std::string& cause, const Cue& cue, Seconds now);
  void on_dropped(WorkerId worker, const std::string& cause);
  void on_succeeded();

  /// Ends a recovery whose workers are all back.
  void settle(Seconds now);
  /// Tells of the workers that have changed between running and waiting.
  void sample();

  event::Standing standing_of(WorkerId worker) const {
    const Worker& one = workers_[worker.value];
    return {one.attempt, one.state, one.figures};
  }

  /// Warns, unless there has been a warning on this topic.
  void warn_once(const std::string& topic, std::string text);
  void tell(Event event) { actions_->emplace_back(std::move(event)); }

 private:
  struct Worker {
    Attempt attempt;
    WorkerState state = WorkerState::kLoading;
    std::optional<WorkerState> told;
    AttemptFigures figures;
  };

  struct Recovery {
    event::RecoveryEnded summary;
    Seconds began;
    Cue target;                ///< Where the run was.
    std::set<WorkerId> again;  ///< Those that compute again,
    std::set<WorkerId> away;   ///< and those of them that are not back yet.
  };

  Recovery& begin_recovery(const std::string& cause, const Cue& cue, Seconds now);
  void tell_notes(WorkerId worker, const Cue& cue, const std::vector<std::string>& notes);
  void recover_from(const Checkpoint* from);
  void change(WorkerId worker, WorkerState state);
  void tell_state(WorkerId worker);

  RootActions* actions_;
  std::vector<Worker> workers_;
  std::vector<Round> unheard_;  ///< By worker: notes of earlier rounds have been told.
  std::optional<Recovery> recovery_;
  std::set<std::string> notes_;
  std::set<std::string> warned_of_;
};

}  // namespace understudy::engine
