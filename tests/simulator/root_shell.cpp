// The shell around the supervisor: it starts and reaps processes, and commits and prunes.

#include <algorithm>
#include <cmath>

#include "base/overloaded.hpp"
#include "supervision/core/root_shutdown.hpp"
#include "tests/simulator/describe.hpp"
#include "tests/simulator/violation.hpp"
#include "tests/simulator/world.hpp"

namespace understudy::engine::simulation {

void World::start_root() {
  if (roots_ > 0) say("!! the run is resumed");
  current_[kRoot] = &add_process(kRoot, kRootNode);
  root_began_ = agenda_.now();
  root_thread_ = 0;
  committing_ = stop_requested_ = false;
  const Epoch epoch = first_epoch(++roots_);
  supervisor_.emplace(CoordinatorPlan{schedule_.options, epoch, storage_.checkpoints.manifest()},
                      schedule_.seed);
  referee_.emplace(schedule_, storage_, supervisor_->coordinator(), epoch, reached_);
  balance_referee_.emplace(schedule_, storage_, *supervisor_, reached_);
  start_nodes();
  serve_root();
}

Seconds World::root_time() const {
  return Seconds(static_cast<double>(agenda_.now() - root_began_) * 1e-6);
}

void World::root_receives(const Message& message) {
  if (const auto* status = std::get_if<WorkerStatus>(&message)) {
    referee_->on_status(*status);
    supervisor_->on_statuses({status, 1}, root_time());
  } else {
    const auto& [from, failure] = std::get<FailureNotice>(message);
    if (referee_->is_current({from.worker, referee_->epoch(), from.attempt})) {
      referee_->on_failure({from.worker}, failure.kind, false);
    }
    supervisor_->on_worker_failed(from, failure, "", root_time());
  }
  serve_root();
}

void World::serve_root() {
  const Process& root = *current_[kRoot];
  RootActions actions = supervisor_->take_actions();
  for (const RootAction& action : actions) {
    if (trace_.print && trace_.detailed) say(line_for(action));
    referee_->on_action(action);
    const auto* kill = std::get_if<action::Kill>(&action);
    if (kill != nullptr && kill->what.leaves) current_[kill->what.process]->leaves = true;
  }
  balance_referee_->on_actions(actions, root_time());
  if (balance_referee_->holds()) plan_faults_of_move();
  for (RootAction& action : actions) {
    point();
    if (!root.alive) return;
    if (trace_.print && !trace_.detailed) say(line_for(action));
    perform(std::move(action));
  }
}

void World::perform(RootAction action) {
  Process& root = *current_[kRoot];
  const Overloaded act{
      [&](WorkerCommand& command) {
        const ProcessId to = placement_.process_of(command.to.worker);
        send(root, to, std::move(command));
      },
      [&](action::Commit& checkpoints) { commit(std::move(checkpoints)); },
      [&](action::Prune& prune) {
        run_on(root_thread_, root, [this, prune = std::move(prune)] {
          storage_.checkpoints.prune(prune);
          referee_->on_pruned();
        });
      },
      [&](action::Publish&) {
        run_on(root_thread_, root, [this] {
          supervisor_->on_published(std::nullopt, root_time());
          serve_root();
        });
      },
      [&](action::Spawn& wanted) { spawn(wanted); },
      [&](action::Dismiss& dismiss) {
        cut_off(dismiss.node, random_.one_in(2));
        give_up(dismiss.node);
      },
      [&](action::Kill& wanted) {
        agenda_.after(draw_delay(), [this, process = current_[wanted.what.process]] {
          kill(*process, {FailureKind::kKilled, "killed by the root"}, true);
        });
      },
      [&](action::Wake& wake) {
        const auto at = root_began_ + static_cast<Microseconds>(std::ceil(wake.at.count() * 1e6));
        agenda_.at(at + 1, [this, &root] {
          if (!root.alive) return;
          supervisor_->on_tick(root_time());
          serve_root();
        });
      },
      [](Event&) {},
      [&](Outcome& outcome) {
        finished_ = !std::holds_alternative<Stopped>(outcome);
        shut_down(outcome);
      },
  };
  std::visit(act, action);
}

World::Process& World::add_process(ProcessId id, NodeId node) {
  const std::uint32_t workers = schedule_.job.workers;
  return processes_.emplace_back(Process{id, node, ByProcess<Link>(placement_),
                                         std::vector<AttemptFilter>(workers),
                                         std::vector<Shell*>(workers)});
}

HostMemory& World::memory_of(NodeId node) {
  constexpr std::size_t kSlotsOfAWorker = 160;
  const JobShape& job = schedule_.job;
  const std::size_t most_batches = std::size_t{std::min(job.workers, 12U)} * job.most_batches;
  const std::size_t bytes =
      round_up(5 * kCacheLine + most_batches * sizeof(BatchEntry), kCacheLine);
  const std::size_t slots = kSlotsOfAWorker * std::min(job.workers, 16U);
  return memories_.try_emplace({roots_, node}, job.workers, slots, bytes).first->second;
}

void World::spawn(const action::Spawn& wanted) {
  const ProcessId id = wanted.what.process;
  Process& process = add_process(id, wanted.node);
  current_[id] = &process;
  process.memory = &memory_of(wanted.node);
  hosts_processes_[process.memory].push_back(&process);
  // The root does not know yet that the node is gone.
  process.alive = nodes_up_.contains(wanted.node);
  if (!process.alive) return;
  if (balance_referee_->stage() != nullptr) {
    flap(wanted.node);
  } else if (wanted.what.moved_at) {
    const bool shared = std::ranges::any_of(processes_, [&](const Process& other) {
      return other.node == process.node && placement_.home_of(other.id) != placement_.home_of(id);
    });
    reached_.insert(shared ? "spread over the others" : "moved to a spare");
  }
  connect(process);
  agenda_.after(0, [this, id, &process] {
    if (current_[id] != &process) return;
    supervisor_->on_spawned(id, static_cast<int>(processes_.size()), root_time());
    serve_root();
  });
}

void World::commit(action::Commit commit) {
  const Process& root = *current_[kRoot];
  committing_ = true;
  constexpr Microseconds kOutage = 60'000'000;
  const bool stalls = std::exchange(commit_stalls_, false);
  if (stalls) root_thread_ = std::max(root_thread_, agenda_.now()) + kOutage;
  run_on(root_thread_, root, [this, &root, stalls, commit = std::move(commit)] {
    require(!stalls || !balance_referee_->holds() || supervisor_->coordinator().ending(),
            "workers are held while the store is down");
    const bool failed = fails(commit_errors_);
    if (failed) {
      reached_.insert("failed commit");
      referee_->on_checkpoint_error(referee_->epoch(), commit.checkpoints.back().header.round);
    } else {
      storage_.checkpoints.commit(commit.checkpoints);
    }
    point();
    if (!root.alive) return;
    committing_ = false;
    supervisor_->on_committed(failed ? std::optional(Error{"disk full"}) : std::nullopt,
                              root_time());
    serve_root();
  });
}

void World::notice_exit(Process& process, Failure failure, bool wanted) {
  if (std::exchange(process.exit_noticed, true)) return;
  for (const Shell* shell : process.shells) {
    if (shell != nullptr) failure.reached = std::max(failure.reached, shell->progress.position);
  }
  agenda_.after(draw_delay(), [this, &process, failure = std::move(failure), wanted] {
    const ProcessId id = process.id;
    if (current_[id] != &process || !nodes_up_.contains(process.node)) return;
    if (trace_.print) say("root          " + name_of(id) + " has exited");
    current_[id] = nullptr;
    current_[kRoot]->links[id] = nullptr;
    if (process.leaves) free_logs(*process.memory, placement_.range_of(id));
    if (!wanted && !process.leaves)
      referee_->on_failure(placement_.workers_of(id), failure.kind, true);
    supervisor_->on_exited(id, failure, "", root_time());
    serve_root();
  });
}

// Nothing else happens in between, so the seed alone decides how the output and the nodes behave.
void World::shut_down(const Outcome& outcome) {
  const bool has_nodes = schedule_.options.cluster.has_value();
  const bool nodes_close = schedule_.seed % 2 == 0;
  const bool output_fails = schedule_.seed % 3 == 0;
  RootShutdown shutdown;
  bool published = false;
  int dismissals = 0;
  int exits = 0;
  const Overloaded act{
      [&](RootShutdown::ReportOutcome) {
        published = !output_fails;
        shutdown.on_output_settled(published ? outcome : Failed{});
      },
      [&](const node::Dismissal& dismissal) {
        ++dismissals;
        require(!has_nodes || (dismissal.kind == node::Dismissal::Kind::kSucceeded) == published,
                "the nodes are told of a success without an output, or of a failure with one");
        if (nodes_close) shutdown.on_nodes_gone();
      },
      [&](RootShutdown::StartTimer) { shutdown.on_timeout(); },
      [&](RootShutdown::Exit) { ++exits; },
  };
  shutdown.on_outcome(outcome, has_nodes);
  for (auto actions = shutdown.take_actions(); !actions.empty();
       actions = shutdown.take_actions()) {
    for (const RootShutdown::Action& action : actions) std::visit(act, action);
  }
  require(dismissals == 1 && exits == 1, "the root does not dismiss its nodes and exit, once each");
  end_root(true);
}

// Children that outlive the root go on computing and writing until they have nothing left to do.
void World::end_root(bool with_children) {
  current_[kRoot]->alive = false;
  if (with_children) {
    for (Process& process : processes_) process.alive = false;
  }
  std::ranges::fill(current_, nullptr);
  agenda_.after(draw_delay(), [this] { start_root(); });
}

}  // namespace understudy::engine::simulation
