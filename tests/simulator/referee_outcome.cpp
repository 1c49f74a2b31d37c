// The referee's checks of what the user is told: events, and the outcome.

#include <algorithm>

#include "base/overloaded.hpp"
#include "tests/simulator/referee.hpp"
#include "tests/simulator/violation.hpp"

namespace understudy::engine::simulation {

void Referee::on_event(const Event& event) {
  const Overloaded check{
      [&](const event::CheckpointCommitted& committed) {
        const std::vector<Checkpoint>& manifest = storage_.checkpoints.manifest();
        require(!manifest.empty() && manifest.back().header.superstep == committed.superstep,
                "a checkpoint is announced that is in no manifest");
        open_checkpoint_.reset();
        committing_ = false;
        excuses_.erase(Excuse::kOverBudget);
      },
      [&](const event::WorkerFailed& failed) {
        require(failed.attempt == started_[failed.worker.value].attempt,
                "a failure is reported for the wrong attempt");
        unrecovered_.insert(failed.worker);
        // The root may send a node away by its own decision, so it is asked which workers that hit.
        if (failed.failure.kind == FailureKind::kNodeLost)
          note_failure({failed.worker}, released_.phase, released_.round);
        if (!open_checkpoint_ || committing_) return;
        open_checkpoint_.reset();
        checkpoint_owed_ = true;
        reached_.insert("abandoned checkpoint");
      },
      [&](const event::WorkerRecovered& recovered) {
        require(restarted_.contains(recovered.worker), "a worker recovers that was never away");
        unrecovered_.erase(recovered.worker);
      },
      [&](const event::RecoveryEnded& ended) { on_recovery_ended(ended); },
      [&](const event::WorkerDropped& dropped) {
        dropped_.insert(dropped.worker);
        require(dropped_.size() <= schedule_.options.restarts.tolerated_workers,
                "more workers are dropped than the user allows");
        for (auto* workers : {&down_, &restarted_, &unrecovered_}) workers->erase(dropped.worker);
        if (restarted_.empty() && unrecovered_.empty()) rolled_back_ = false;
        excuses_.insert(Excuse::kDroppedWorker);
      },
      [&](const event::NodeLost&) { ++failures_; },
      [&](const event::WorkerFinished& finished) { finished_.insert(finished.worker); },
      [&](const event::Warning& warning) { warnings_.push_back(warning.text); },
      [&](const event::Note& note) {
        if (!note.text.starts_with("running again")) return;
        require(schedule_.options.recovery.keep_final, "supersteps are repeated unasked");
        repeat_announced_ = true;
      },
      [](const auto&) {},
  };
  std::visit(check, event);
}

void Referee::on_recovery_ended(const event::RecoveryEnded& ended) {
  require(std::ranges::equal(ended.workers, restarted_), "a recovery names the wrong workers");
  require(ended.global == rolled_back_, "a recovery is reported as the wrong kind");
  require(unrecovered_.empty(), "a recovery ends while a worker is away");
  require(!ended.cause.empty(), "a recovery has no cause");
  if (!ended.global) {
    reached_.insert(ended.checkpoint ? "confined recovery from a checkpoint"
                                     : "confined recovery from the input");
    if (ended.workers.size() > 1) reached_.insert("confined recovery of several workers");
  }
  restarted_.clear();
  rolled_back_ = false;
}

void Referee::on_succeeded(const Succeeded& succeeded) {
  require(!fatal_, "a fatal error is ignored");
  require(std::ranges::equal(succeeded.dropped, dropped_), "the wrong workers count as dropped");
  require(succeeded.outputs.size() + dropped_.size() == schedule_.job.workers, "a part is missing");
  require(schedule_.job.mistake == JobShape::Mistake::kNone, "mismatched calls are not noticed");
  check_result(succeeded);
  // A root that resumes may start after the last snapshot.
  if (schedule_.job.snapshots && dropped_.empty() && epoch_ == first_epoch(1) &&
      released_.superstep > 1) {
    require(last_snapshot_ == (released_.superstep - 2) / 3 * 3 + 1, "a snapshot is not published");
  }
  if (storage_.logs.was_read()) reached_.insert("a replay from disk");
  require(restarted_.empty() && unrecovered_.empty(), "a recovery is never reported");
  for (WorkerId worker; worker.value < schedule_.job.workers; worker = worker.next()) {
    require(finished_.contains(worker) != dropped_.contains(worker),
            "the wrong workers are reported as finished");
  }
  require(!log_failed_ || warned("without its log"), "a missing log has no warning");
  if (schedule_.options.recovery.keep_final && schedule_.job.deterministic &&
      !schedule_.job.records && stops_ == 0 && !any_checkpoint_error_ && dropped_.empty() &&
      !storage_.checkpoints.any_damage()) {
    const std::vector<Checkpoint>& manifest = storage_.checkpoints.manifest();
    require(!manifest.empty() && manifest.back().header.superstep + 1 == released_.superstep,
            "the last superstep has no checkpoint");
    reached_.insert("final checkpoint");
  }
  reached_.insert(dropped_.empty() ? "success" : "partial success");
}

void Referee::check_result(const Succeeded& succeeded) const {
  std::map<WorkerId, JobState> results;
  for (WorkerId worker; worker.value < schedule_.job.workers; worker = worker.next()) {
    if (dropped_.contains(worker)) continue;
    const JobState& part =
        storage_.parts.at(std::stoul(succeeded.outputs[results.size()].parts.at(0).file));
    results[worker] = part;
  }
  Trails trails = results.begin()->second.trails;
  for (const auto& [worker, state] : results) {
    if (worker.value >= kMostWorkers) break;
    trails[worker.value] = {state.trails[worker.value].coins, UINT32_MAX};
  }
  const std::vector<std::uint64_t> expected = run_serially(schedule_.job, trails);
  for (const auto& [worker, state] : results) {
    require(state.value == expected[worker.value], "a wrong result");
  }
}

void Referee::on_stopped(const Stopped& stopped) {
  require(stops_ > 0, "the run stops unasked");
  const std::vector<Checkpoint>& manifest = storage_.checkpoints.manifest();
  const bool named = manifest.empty() ? !stopped.checkpoint
                                      : stopped.checkpoint == manifest.back().header.superstep;
  require(named || storage_.checkpoints.any_damage(), "a stop names the wrong checkpoint");
  if (stopping_at_ && stops_ == 1 && failures_ == 0 && !schedule_.options.grace &&
      !any_checkpoint_error_) {
    require(stopped.checkpoint == stopping_at_, "a stop loses work");
    reached_.insert("stop at a checkpoint");
  }
}

void Referee::on_failed(const Failed& failed) {
  const auto says = [&](const char* words) {
    return failed.message.find(words) != std::string::npos;
  };
  if (failed.kind == FailureKind::kFatal && fatal_) {
    reached_.insert("failure: fatal error");
  } else if (says("same collective calls") || says("Peers must name each other")) {
    require(schedule_.job.mistake != JobShape::Mistake::kNone, "a job is blamed for a mismatch");
    reached_.insert(says("Peers") ? "failure: peers differ" : "failure: calls differ");
  } else if (says("Recovery is off") && schedule_.options.recovery.mode == RecoveryMode::kOff) {
    reached_.insert("failure: recovery is off");
  } else if (says("no cure") && bugs_ >= 3) {
    reached_.insert("failure: third strike");
  } else {
    require(says("budget") && failures_ > schedule_.options.restarts.budget(),
            "the run fails without a reason");
    reached_.insert("failure: budget spent");
  }
}

bool Referee::warned(const std::string& words, std::size_t since) const {
  return std::any_of(
      warnings_.begin() + static_cast<std::ptrdiff_t>(since), warnings_.end(),
      [&](const std::string& warning) { return warning.find(words) != std::string::npos; });
}

}  // namespace understudy::engine::simulation
