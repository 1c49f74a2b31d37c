#include "tests/simulator/referee.hpp"

#include <algorithm>
#include <array>

#include "base/overloaded.hpp"
#include "supervision/core/placement.hpp"
#include "tests/simulator/violation.hpp"

namespace understudy::engine::simulation {
namespace {

/// In the order of `Excuse`.
constexpr std::array kExcuseNames{
    "global mode",   "loading",     "damaged checkpoint", "lost log",       "replay differed",
    "cannot reload", "over budget", "escalation",         "dropped worker", "mistake"};

}  // namespace

Referee::Referee(const Schedule& schedule, const Storage& storage, const Coordinator& coordinator,
                 Epoch epoch, Reached& reached)
    : schedule_(schedule),
      storage_(storage),
      coordinator_(coordinator),
      reached_(reached),
      epoch_(epoch),
      released_(coordinator.last_pause()),
      started_(schedule.job.workers) {}

void Referee::on_failure(const std::vector<WorkerId>& workers, FailureKind kind,
                         bool whole_process) {
  if (coordinator_.ending()) return;
  ++failures_;
  fatal_ = fatal_ || kind == FailureKind::kFatal;
  if (kind == FailureKind::kException || kind == FailureKind::kCrashed) {
    if (++bugs_ >= 2 && (whole_process || schedule_.options.processes == 0)) {
      escalating_.insert(workers.begin(), workers.end());
    }
  }
  note_failure(workers, coordinator_.last_pause().phase, coordinator_.last_pause().round);
}

void Referee::note_failure(const std::vector<WorkerId>& workers, Phase phase, Round round) {
  down_.insert(workers.begin(), workers.end());
  if (phase == Phase::kLoad && round > Round(0)) excuses_.insert(Excuse::kLoading);
  if (schedule_.job.mistake != JobShape::Mistake::kNone) excuses_.insert(Excuse::kMistake);
  if (schedule_.options.recovery.mode == RecoveryMode::kGlobal)
    excuses_.insert(Excuse::kGlobalMode);
}

void Referee::on_status(const WorkerStatus& status) {
  check_history();
  log_failed_ = log_failed_ || (std::holds_alternative<LogFailed>(status.body) &&
                                is_current({status.from.worker, epoch_, status.from.attempt}));
}

void Referee::on_action(const RootAction& action) {
  require(!ended_, "an action follows the outcome");
  const Overloaded on_outcome{
      [&](const Succeeded& succeeded) { on_succeeded(succeeded); },
      [&](const Stopped& stopped) { on_stopped(stopped); },
      [&](const Failed& failed) { on_failed(failed); },
  };
  const Overloaded check{
      [&](const WorkerCommand& command) {
        if (const auto* start = std::get_if<Start>(&command.body)) on_start(command.to, *start);
        if (const auto* control = std::get_if<Control>(&command.body)) on_control(*control);
      },
      [&](const action::Commit& commit) {
        require(!std::exchange(committing_, true), "two commits overlap");
        require(commit.checkpoints.size() <= schedule_.options.recovery.keep_checkpoints,
                "too many checkpoints are kept");
      },
      [&](const action::Prune&) { ++prunes_pending_; },
      [&](action::Kill kill) {
        if (kill.what.leaves) move_announced_ = true;
        if (!kill.what.leaves) on_kill(kill.what.process);
      },
      [&](action::Wake) {
        if (!down_.empty()) reached_.insert("backoff");
      },
      [&](const action::Spawn&) {},
      [&](const action::Dismiss&) {},
      [&](const action::Publish& publish) { on_publish(publish.snapshot); },
      [&](const Event& event) { on_event(event); },
      [&](const Outcome& outcome) {
        ended_ = true;
        std::visit(on_outcome, outcome);
      },
  };
  std::visit(check, action);
}

void Referee::excuse(Excuse excuse, Epoch epoch) {
  if (epoch == epoch_) excuses_.insert(excuse);
}

void Referee::on_superstep(Owner owner, const RoundHeader& header) const {
  require(!is_current(owner) || !promises_checkpoint(header) || header.round <= released_.round,
          "workers do not pause for a checkpoint at the interval");
}

void Referee::on_coin(Owner owner, Round round, bool coin) {
  if (owner.epoch != epoch_) return;
  if (coins_.try_emplace({owner.worker, round}, coin).first->second != coin) {
    excuses_.insert(Excuse::kReplayDiffered);
  }
}

void Referee::on_checkpoint_error(Epoch epoch, Round round) {
  if (epoch != epoch_ || open_checkpoint_ != round) return;
  any_checkpoint_error_ = true;
  open_checkpoint_.reset();
  committing_ = false;
  const RecoveryOptions& recovery = schedule_.options.recovery;
  if (recovery.log_budget_bytes < RecoveryOptions().log_budget_bytes ||
      recovery.history_budget_bytes < RecoveryOptions().history_budget_bytes) {
    excuses_.insert(Excuse::kOverBudget);
  }
}

bool Referee::is_current(Owner owner) const {
  return owner.epoch == epoch_ && !coordinator_.ending() && coordinator_.is_live(owner.worker) &&
         coordinator_.attempt_of(owner.worker) == owner.attempt;
}

void Referee::on_kill(ProcessId process) {
  require(bugs_ >= 2 && schedule_.options.processes > 0, "a process is killed needlessly");
  for (WorkerId worker : Placement(schedule_.options).workers_of(process)) down_.insert(worker);
  reached_.insert("escalation to the process");
}

void Referee::on_start(Address address, const Start& start) {
  Owner& started = started_[address.worker.value];
  if (started.attempt == address.attempt) return;
  const bool new_epoch = started.epoch != start.epoch;
  started = {address.worker, start.epoch, address.attempt};
  if (start.epoch != epoch_)
    std::exchange(move_announced_, false) ? on_move(start) : on_rollback(start);
  escalating_.erase(address.worker);
  const Round from = start.header.round;

  const std::vector<Checkpoint>& manifest = storage_.checkpoints.manifest();
  const bool from_newest =
      manifest.empty() ? !start.checkpoint : from == manifest.back().header.round;
  require(from_newest || storage_.checkpoints.any_damage(),
          "an attempt does not start from the newest checkpoint");
  if (address.attempt == Attempt(1)) {
    if (start.checkpoint) reached_.insert("resume from a checkpoint");
    return;
  }
  const bool failed = down_.erase(address.worker) > 0;
  require(failed || new_epoch, "a worker that did not fail computes again");
  if (failed || start.epoch != repeat_epoch_) restarted_.insert(address.worker);
}

void Referee::on_rollback(const Start& start) {
  if (!escalating_.empty()) excuses_.insert(Excuse::kEscalation);
  const bool repeat = std::exchange(repeat_announced_, false);
  if (repeat) repeat_epoch_ = start.epoch;
  require(repeat || !excuses_.empty(), "a needless rollback");
  const bool expected =
      repeat || excuses_.contains(Excuse::kGlobalMode) || excuses_.contains(Excuse::kLoading);
  require(expected || warned("all workers", warnings_before_epoch_), "a rollback has no warning");
  if (!repeat && excuses_ == std::set{Excuse::kReplayDiffered}) {
    require(warned("not deterministic", warnings_before_epoch_),
            "the user is not told that the job is not deterministic");
  }
  if (!repeat && excuses_.size() == 1) {
    reached_.insert(std::string("rollback: ") +
                    kExcuseNames.at(static_cast<std::size_t>(*excuses_.begin())));
  }
  const std::vector<Checkpoint>& manifest = storage_.checkpoints.manifest();
  if (!manifest.empty()) {
    const bool newest = start.header.round == manifest.back().header.round;
    reached_.insert(newest             ? "rollback to the newest checkpoint"
                    : start.checkpoint ? "rollback to an older checkpoint"
                                       : "rollback past every checkpoint");
  }

  // A worker that is still waiting out its backoff will take everyone back once more.
  const bool again =
      excuses_.contains(Excuse::kGlobalMode) &&
      std::ranges::any_of(down_, [&](WorkerId worker) { return !coordinator_.is_live(worker); });
  excuses_.clear();
  if (again) excuses_.insert(Excuse::kGlobalMode);
  if (schedule_.job.mistake != JobShape::Mistake::kNone && !down_.empty())
    excuses_.insert(Excuse::kMistake);
  rolled_back_ = rolled_back_ || !repeat;
  enter_epoch(start);
}

// A worker that failed while the processes left may still take everyone back.
void Referee::on_move(const Start& start) {
  require(start.reports_restored, "a move is a rollback");
  repeat_epoch_ = start.epoch;
  if (down_.empty()) excuses_.clear();
  enter_epoch(start);
}

void Referee::enter_epoch(const Start& start) {
  epoch_ = start.epoch;
  ++rollbacks_;
  coins_.clear();
  released_ = start.header;
  open_checkpoint_.reset();
  stopping_at_.reset();
  warnings_before_epoch_ = warnings_.size();
}

bool Referee::promises_checkpoint(const RoundHeader& header) const {
  const RecoveryOptions& recovery = schedule_.options.recovery;
  const auto* every = std::get_if<EverySupersteps>(&recovery.interval);
  return recovery.mode != RecoveryMode::kOff && header.phase == Phase::kCompute &&
         every != nullptr && header.superstep > 0 && header.superstep % every->count == 0;
}

void Referee::on_control(const Control& control) {
  if (control.released > coordinator_.last_pause().round) reached_.insert("a pause of only some");
  if (coordinator_.last_pause().round <= released_.round) return;
  released_ = coordinator_.last_pause();
  if (released_.phase != Phase::kCompute || schedule_.options.recovery.mode == RecoveryMode::kOff) {
    require(!control.checkpoint, "a checkpoint is out of place");
    return;
  }
  require(control.checkpoint || !promises_checkpoint(released_),
          "a checkpoint at the interval is left out");
  require(control.checkpoint || !checkpoint_owed_, "an abandoned checkpoint is not made up for");
  require(control.stop == (stops_ > 0), "a stop does not take effect at the next pause");
  if (!control.checkpoint) return;
  require(!open_checkpoint_, "two checkpoints are open");
  open_checkpoint_ = released_.round;
  checkpoint_owed_ = false;
  if (control.stop) stopping_at_ = released_.superstep;
}

void Referee::on_publish(const Snapshot& snapshot) {
  require(last_snapshot_ < snapshot.superstep, "a snapshot is published twice");
  last_snapshot_ = snapshot.superstep;
  reached_.insert("snapshot");
}

// A checkpoint begins past the budget, the workers wait for it past twice the budget, and each
// failure may abandon one. A request to pause takes effect a superstep later.
std::uint64_t Referee::allowance(std::uint64_t budget, std::uint64_t per_superstep) const {
  return 2 * (budget + 1) + (4 + 2 * std::uint64_t{failures_}) * per_superstep;
}

void Referee::check_history() const {
  constexpr std::uint64_t kEntryBytes = 120;
  const std::uint64_t bytes = coordinator_.history().memory_bytes();
  const RecoveryOptions& recovery = schedule_.options.recovery;
  const JobShape& job = schedule_.job;
  require(bytes <= allowance(recovery.history_budget_bytes,
                             kEntryBytes * job.workers * (1 + job.collectives.size())),
          "the history outgrows its budget");
  require(recovery.mode == RecoveryMode::kConfined || bytes == 0,
          "a history is kept that nobody will replay");
}

void Referee::check_log(const std::map<Round, std::uint64_t>& bytes_by_superstep,
                        Round replay_from) const {
  if (schedule_.options.recovery.mode != RecoveryMode::kConfined) return;
  std::uint64_t kept = 0;
  std::uint64_t most = 0;
  for (const auto& [round, bytes] : bytes_by_superstep) {
    kept += round >= replay_from ? bytes : 0;
    most = std::max(most, bytes);
  }
  require(kept <= allowance(schedule_.options.recovery.log_budget_bytes, most),
          "a log outgrows its budget");
}

// A kept checkpoint has two files a worker. One more checkpoint is open, and one has just fallen
// out; and each failure, rollback or earlier root may leave a file that no prune has met yet.
void Referee::check_checkpoint_files(WorkerId worker) const {
  const std::uint64_t earlier_roots = (epoch_.value >> 32U) - 1;
  const std::uint64_t kept = 2 * schedule_.options.recovery.keep_checkpoints;
  require(storage_.checkpoints.files_of(worker) <=
              kept + 2 + 2 * (prunes_pending_ + earlier_roots) + failures_ + rollbacks_,
          "checkpoint files pile up");
}

}  // namespace understudy::engine::simulation
