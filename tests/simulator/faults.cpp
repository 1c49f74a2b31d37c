// What each fault does to the world.

#include <algorithm>
#include <functional>

#include "tests/simulator/describe.hpp"
#include "tests/simulator/world.hpp"

namespace understudy::engine::simulation {

void World::point(const Shell* acting) {
  ++points_;
  std::vector<PlannedFault>& faults = schedule_.faults;
  if (faults.empty() || faults.back().point > points_ || current_[kRoot] == nullptr) return;
  const Fault fault = faults.back().fault;
  faults.pop_back();
  const WorkerId anyone(random_.below(schedule_.job.workers));
  const WorkerId other(random_.below(schedule_.job.workers));
  const bool was_acting = acting != nullptr && acting->process->alive;
  strike(fault, acting != nullptr && !random_.one_in(3) ? acting->owner.worker : anyone, other);
  if (was_acting && !acting->process->alive) reached_.insert("kill between two actions");
}

void World::plan_faults_of_move() {
  for (const PlannedFault planned : std::exchange(schedule_.faults_of_move, {})) {
    schedule_.faults.push_back({points_ + planned.point, planned.fault});
  }
  std::ranges::stable_sort(schedule_.faults, std::greater(), &PlannedFault::point);
}

void World::strike(Fault fault, WorkerId victim, WorkerId other) {
  const char* stage = balance_referee_ ? balance_referee_->stage() : nullptr;
  if (strike_worker(fault, victim, other) || strike_storage(fault, victim) || strike_root(fault) ||
      strike_node(fault, victim, other)) {
    const std::string name(kFaultNames.at(static_cast<std::size_t>(fault)));
    reached_.insert(name);
    if (stage != nullptr) reached_.insert(name + " while " + stage);
    if (trace_.detailed) say("!! " + name + " at w" + std::to_string(victim.value));
  }
}

bool World::strike_worker(Fault fault, WorkerId victim, WorkerId other) {
  Process* process = current_[placement_.process_of(victim)];
  if (process == nullptr || !process->alive) return false;
  Shell* shell = process->shells[victim.value];
  if (fault == Fault::kThrow || fault == Fault::kThrowFatal) {
    if (shell == nullptr || shell->ended) return false;
    note_moment("throw", shell);
    const FailureKind kind = random_.pick({FailureKind::kTransient, FailureKind::kException});
    fail(*shell, fault == Fault::kThrowFatal ? FailureKind::kFatal : kind);
    return true;
  }
  if (schedule_.options.processes == 0) return false;
  const Failure killed{FailureKind::kKilled, "killed by SIGKILL"};
  switch (fault) {
    case Fault::kKill:
      note_moment("kill", shell);
      kill(*process, killed);
      return true;
    case Fault::kKillSeveral:
      kill(*process, killed);
      for (Process* another : current_) {
        if (another && another->id != kRoot && !random_.one_in(3)) kill(*another, killed);
      }
      return true;
    case Fault::kBreakLink: {
      const ProcessId end = placement_.process_of(other);
      return break_link(*process, end == process->id ? kRoot : end);
    }
    default: return false;
  }
}

bool World::strike_storage(Fault fault, WorkerId victim) {
  const auto lasting = [&] { return random_.pick({3U, UINT32_MAX}); };
  switch (fault) {
    case Fault::kLoseLog: return lose_log(victim);
    case Fault::kLogError: log_errors_[victim.value] = 1; return true;
    case Fault::kLastingLogErrors: std::ranges::fill(log_errors_, lasting()); return true;
    case Fault::kCheckpointError: checkpoint_errors_[victim.value] = 1; return true;
    case Fault::kLastingCheckpointErrors: checkpoint_errors_[victim.value] = lasting(); return true;
    case Fault::kCommitError: commit_errors_ = random_.one_in(3) ? lasting() : 1; return true;
    case Fault::kStallCommit: commit_stalls_ = true; return true;
    case Fault::kDamageCheckpoint:
      return storage_.checkpoints.damage(victim, !schedule_.steady && random_.one_in(3));
    default: return false;
  }
}

// Either all that it has published so far, or only what is on disk.
bool World::lose_log(WorkerId victim) {
  const Process* process = current_[placement_.process_of(victim)];
  const Shell* shell = process != nullptr ? process->shells[victim.value] : nullptr;
  if (shell == nullptr || !shell->protocol || shell->owner.epoch != referee_->epoch()) return false;
  referee_->excuse(Excuse::kLostLog, shell->owner.epoch);
  if (schedule_.steady || random_.one_in(2)) {
    process->memory->heads[victim.value].lost_before = shell->protocol->round().value;
  } else {
    storage_.logs.trim(victim, shell->owner.epoch, Round(kNoRound));
  }
  return true;
}

bool World::strike_root(Fault fault) {
  if (current_[kRoot] == nullptr) return false;
  switch (fault) {
    case Fault::kStop:
      // Not at once: the root may be in the middle of a list of actions.
      agenda_.after(0, [this, root = current_[kRoot]] {
        if (!root->alive) return;
        referee_->on_stop();
        balance_referee_->on_stop();
        // As for a user, the second request aborts.
        std::exchange(stop_requested_, true) ? supervisor_->abort(root_time())
                                             : supervisor_->stop(root_time());
        serve_root();
      });
      return true;
    case Fault::kKillRoot:
      if (committing_) reached_.insert("kill-root while committing");
      end_root(schedule_.options.processes == 0);
      return true;
    case Fault::kPowerLoss:
      end_root(true);
      storage_.logs.clear();
      storage_.loaded.clear();
      return true;
    default: return false;
  }
}

bool World::meets_bug(Shell& shell, Round round) {
  std::optional<Bug>& bug = schedule_.bug;
  if (!bug || bug->worker != shell.owner.worker || bug->round != round || shell.ended) return false;
  if (!fails(bug->times)) return false;
  if (trace_.detailed) say("!! the bug strikes " + name_of(shell.address()));
  if (bug->kind == FailureKind::kCrashed && schedule_.options.processes > 0) {
    kill(*shell.process, {bug->kind, "SIGSEGV", shell.place, bug->worker});
  } else {
    fail(shell, bug->kind);
  }
  return true;
}

void World::note_moment(const std::string& fault, const Shell* shell) {
  reached_.insert(fault + " while " + (shell != nullptr ? shell->doing : "connecting"));
  if (committing_) reached_.insert(fault + " while committing");
  if (shell == nullptr) return;
  if (shell->checkpoint_writes > 0) reached_.insert(fault + " while checkpointing");
  if (shell->log_writes > 0) reached_.insert(fault + " while logging");
}

// A write that was under way is torn, and so is as good as absent. What the process has sent on a
// link either arrives or does not.
void World::kill(Process& process, Failure failure, bool wanted) {
  if (!std::exchange(process.alive, false)) return;
  for (Link* link : process.links) {
    if (link != nullptr && !schedule_.steady && random_.one_in(2)) ++link->breaks;
  }
  notice_exit(process, std::move(failure), wanted);
}

void World::fail(Shell& shell, FailureKind kind) {
  shell.ended = true;
  shell.failure = Failure{kind, "an exception", shell.place, shell.owner.worker};
  shell.failure->reached = shell.progress.position;
  send(*shell.process, kRoot, FailureNotice{shell.address(), *shell.failure});
}

bool World::break_link(Process& process, ProcessId other) {
  Link* link = process.links[other];
  if (link == nullptr || !link->up || process.exit_noticed) return false;
  link->up = false;
  ++link->breaks;
  agenda_.after(3 * draw_delay(), [this, link] { bring_up(*link); });
  return true;
}

bool World::fails(std::uint32_t& errors) {
  if (errors == 0) return false;
  --errors;
  return true;
}

}  // namespace understudy::engine::simulation
