#include "tests/simulator/referee.hpp"

#include <algorithm>
#include <array>

#include "base/overloaded.hpp"
#include "supervision/core/placement.hpp"
#include "tests/simulator/violation.hpp"

namespace understudy::engine::simulation {
namespace {

/// In the order of `Excuse`.
constexpr std::array kExcuseNames{"global mode", "loading",         "damaged checkpoint",
                                  "lost log",    "replay differed", "cannot reload",
                                  "over budget", "escalation",      "dropped worker"};

}  // namespace

Referee::Referee(const Schedule& schedule, const Storage& storage, const Coordinator& coordinator,
                 Epoch epoch, Reached& reached)
    : schedule_(schedule),
      storage_(storage),
      coordinator_(coordinator),
      reached_(reached),
      epoch_(epoch),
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
  note_failure(workers, coordinator_.header());
}

void Referee::note_failure(const std::vector<WorkerId>& workers, const RoundHeader& header) {
  down_.insert(workers.begin(), workers.end());
  if (header.phase == Phase::kLoad && header.round > Round(0)) excuses_.insert(Excuse::kLoading);
  if (schedule_.options.recovery.mode == RecoveryMode::kGlobal)
    excuses_.insert(Excuse::kGlobalMode);
}

void Referee::on_status(const WorkerStatus& status) {
  const auto* arrival = std::get_if<Arrival>(&status.body);
  const WorkerId worker = status.from.worker;
  if (arrival == nullptr || !is_current({worker, epoch_, status.from.attempt})) return;
  arrived_without_log_ = arrived_without_log_ || arrival->log_error;
  if (!arrival->summary.digest) return;
  const auto first = digests_.try_emplace({worker, arrival->round}, *arrival->summary.digest).first;
  require(first->second == arrival->summary.digest, "a replay differed and nobody noticed");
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
        if (const auto* release = std::get_if<Release>(&command.body)) on_release(*release);
      },
      [&](const action::Commit& commit) {
        require(!std::exchange(committing_, true), "two commits overlap");
        require(commit.checkpoints.size() <= schedule_.options.recovery.keep_checkpoints,
                "too many checkpoints are kept");
      },
      [&](const action::Prune&) { ++prunes_pending_; },
      [&](action::Kill kill) { on_kill(kill.process); },
      [&](action::Wake) { reached_.insert("backoff"); },
      [&](const action::Spawn&) {},
      [&](const action::Dismiss&) {},
      [&](const action::Publish&) {},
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

void Referee::on_computed(Owner owner, Round round, std::optional<std::uint64_t> digest) {
  const auto first = digests_.find({owner.worker, round});
  if (first == digests_.end() || first->second == digest || !is_current(owner)) return;
  require(!schedule_.job.deterministic, "a deterministic job's replay differed");
  excuses_.insert(Excuse::kReplayDiffered);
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
  if (start.epoch != epoch_) on_rollback(start);
  escalating_.erase(address.worker);
  const Round from = start.releases.front().header.round;
  released_ = start.releases.back().header;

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
    const bool newest = start.releases.front().header.round == manifest.back().header.round;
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
  epoch_ = start.epoch;
  ++rollbacks_;
  rolled_back_ = rolled_back_ || !repeat;
  digests_.clear();
  open_checkpoint_.reset();
  stopping_at_.reset();
  warnings_before_epoch_ = warnings_.size();
}

void Referee::on_release(const Release& release) {
  if (release.header.round <= released_.round) return;
  const bool relay =
      released_.phase == Phase::kCompute && released_.superstep == release.header.superstep;
  released_ = release.header;
  check_history();
  const RecoveryOptions& recovery = schedule_.options.recovery;
  if (relay || release.header.phase != Phase::kCompute || recovery.mode == RecoveryMode::kOff) {
    require(!release.checkpoint, "a checkpoint is out of place");
    return;
  }
  const auto* every = std::get_if<EverySupersteps>(&recovery.interval);
  const std::uint64_t superstep = release.header.superstep;
  const bool promised = every != nullptr && superstep > 0 && superstep % every->count == 0;
  require(release.checkpoint || !promised, "a checkpoint at the interval is left out");
  require(release.checkpoint || !checkpoint_owed_, "an abandoned checkpoint is not made up for");
  require(release.stop == (stops_ > 0), "a stop does not take effect at the next barrier");
  if (!release.checkpoint) return;
  require(!open_checkpoint_, "two checkpoints are open");
  open_checkpoint_ = released_.round;
  checkpoint_owed_ = false;
  if (release.stop) stopping_at_ = superstep;
}

// A checkpoint begins past the budget, the barrier waits for it past twice the budget, and each
// failure may abandon one. A relay round puts each of these off.
std::uint64_t Referee::allowance(std::uint64_t budget, std::uint64_t per_round) const {
  return 2 * (budget + 1) + (2 + failures_) * per_round * (schedule_.job.relays ? 2 : 1);
}

std::uint64_t Referee::most_logged_in_a_round() const {
  std::uint64_t bytes = 0;
  for (std::uint32_t sequence = 0; sequence < schedule_.job.most_batches; ++sequence) {
    bytes += batch_bytes(sequence);
  }
  return bytes * (schedule_.job.workers - 1);
}

void Referee::check_history() const {
  const ReleaseHistory& history = coordinator_.history();
  const RecoveryOptions& recovery = schedule_.options.recovery;
  const std::uint64_t workers = schedule_.job.workers;
  const std::uint64_t largest_entry =
      sizeof(ReleaseHistory::Entry) + workers * (112 + 48 * workers);
  require(history.memory_bytes() <= allowance(recovery.history_budget_bytes, largest_entry),
          "the history outgrows its budget");
  require(recovery.mode == RecoveryMode::kConfined || history.entries().size() == 1,
          "a history is kept that nobody will replay");
}

void Referee::check_log(Owner owner) const {
  if (!is_current(owner)) return;
  require(storage_.logs.bytes_of(owner) <=
              allowance(schedule_.options.recovery.log_budget_bytes, most_logged_in_a_round()),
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
