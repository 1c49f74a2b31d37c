#include "supervision/core/supervisor.hpp"

#include <fmt/format.h>

namespace understudy::engine {
namespace {

std::uint32_t count_dropped(const Coordinator& coordinator, std::size_t workers) {
  std::uint32_t dropped = 0;
  for (WorkerId worker; worker.value < workers; worker = worker.next()) {
    dropped += coordinator.attempt_of(worker) == kDropped ? 1 : 0;
  }
  return dropped;
}

Failed explain(const std::vector<WorkerId>& workers, const Failure& failure,
               const std::string& reason) {
  if (failure.kind == FailureKind::kBadInput) return {failure.kind, failure.cause};
  std::vector<std::uint32_t> numbers;
  for (WorkerId worker : failure.culprit ? std::vector{*failure.culprit} : workers) {
    numbers.push_back(worker.value);
  }
  std::string message =
      fmt::format("worker{} {} failed {}: {}", numbers.size() > 1 ? "s" : "",
                  fmt::join(numbers, ", "), describe(failure.place), failure.cause);
  if (!reason.empty()) message += ". " + reason;
  return {failure.kind, std::move(message), failure.stack_trace};
}

}  // namespace

Supervisor::Supervisor(const CoordinatorPlan& plan, std::uint64_t seed)
    : options_(plan.options),
      pool_(plan.options),
      placement_(plan.options),
      processes_(placement_.processes()),
      workers_(plan.options.workers),
      coordinator_(plan, actions_),
      policy_(plan.options, count_dropped(coordinator_, workers_.size()), seed),
      move_policy_(plan.options) {
  if (options_.cluster && options_.cluster->takeover && !pool_.has_started()) {
    start_deadline_ = std::min(options_.cluster->takeover->wait, options_.cluster->join_timeout);
    actions_.emplace_back(action::Wake{*start_deadline_});
    shorten_wait_for_nodes(Seconds(0));
  }
  advance(Seconds(0));
}

// A `Start` is sent again to each new process, and then says how that one is hosted.
RootActions Supervisor::take_actions() {
  for (RootAction& action : actions_) {
    auto* command = std::get_if<WorkerCommand>(&action);
    auto* start = command != nullptr ? std::get_if<Start>(&command->body) : nullptr;
    if (start != nullptr) start->hosting = hosting_of(command->to.worker);
  }
  return std::exchange(actions_, {});
}

void Supervisor::on_spawned(ProcessId process, int pid, Seconds now) {
  processes_[process.value].pid = pid;
  advance(now);
}

void Supervisor::on_connected(ProcessId process, Seconds now) {
  for (WorkerId worker : placement_.workers_of(process)) coordinator_.on_link(worker);
  advance(now);
}

void Supervisor::on_exited(ProcessId process, Failure failure, const std::string& output,
                           Seconds now) {
  Process& exited = processes_[process.value];
  const bool wanted = exited.status == Process::Status::kBeingKilled;
  exited.status = Process::Status::kDown;
  exited.pid.reset();
  restarts_pending_ = true;

  const std::vector<WorkerId> workers = remaining_workers_of(process);
  if (!wanted && !workers.empty() && !coordinator_.ending()) {
    coordinator_.reach(failure.reached);
    if (!failure.culprit) failure.place = coordinator_.position().place;
    if (failure.culprit && coordinator_.attempt_of(*failure.culprit) == kDropped) {
      failure.culprit.reset();
    }
    for (WorkerId worker : workers) coordinator_.lose(worker, failure, output, now);
    decide_restart(workers, failure, true, now);
  }
  advance(now);
}

void Supervisor::on_worker_failed(Address address, const Failure& failure,
                                  const std::string& output, Seconds now) {
  const WorkerId worker = address.worker;
  if (coordinator_.ending() || !coordinator_.is_live(worker)) return;
  if (address.attempt != coordinator_.attempt_of(worker)) return;
  coordinator_.reach(failure.reached);
  coordinator_.lose(worker, failure, output, now);
  decide_restart({worker}, failure, false, now);
  advance(now);
}

void Supervisor::on_statuses(std::span<const WorkerStatus> statuses, Seconds now) {
  for (const WorkerStatus& status : statuses) coordinator_.on_status(status);
  advance(now);
}

void Supervisor::on_committed(const std::optional<Error>& error, Seconds now) {
  coordinator_.on_committed(error, now);
  advance(now);
}

void Supervisor::on_published(const std::optional<Error>& error, Seconds now) {
  coordinator_.on_published(error);
  advance(now);
}

void Supervisor::on_tick(Seconds now) {
  if (stop_deadline_ && now >= *stop_deadline_) coordinator_.abort();
  if (!coordinator_.ending()) review_nodes(now);
  if (!coordinator_.ending()) coordinator_.sample_states();
  advance(now);
}

void Supervisor::stop(Seconds now) {
  // The rest of the grace period is for ending the processes.
  constexpr double kShareForCheckpoint = 0.8;
  stop_deadline_ = options_.grace ? now + *options_.grace * kShareForCheckpoint : Seconds::max();
  coordinator_.stop();
  if (!pool_.all_have_nodes()) coordinator_.abort();
  advance(now);
}

void Supervisor::abort(Seconds now) {
  coordinator_.abort();
  advance(now);
}

void Supervisor::fail(Failed failed, Seconds now) {
  coordinator_.fail(std::move(failed));
  advance(now);
}

void Supervisor::decide_restart(const std::vector<WorkerId>& workers, const Failure& failure,
                                bool whole_process, Seconds now) {
  if (coordinator_.ending()) return;
  const bool of_device = is_of_device(failure.kind);
  if (of_device && !record_device_failure(workers.front(), failure, now)) return;
  policy_.on_progress(coordinator_.position().round);
  const RestartDecision decision = policy_.decide_restart(workers, failure, now);
  if (decision.kind == RestartDecision::Kind::kFail) {
    coordinator_.fail(explain(workers, failure, decision.reason));
    return;
  }
  for (WorkerId worker : decision.dropped) coordinator_.drop(worker, failure.cause);

  const Seconds at = now + decision.delay;
  const ProcessId process = placement_.process_of(workers.front());
  const bool escalate = decision.kind == RestartDecision::Kind::kEscalate;
  if ((escalate || of_device) && !whole_process && options_.processes > 0) {
    escalate_to_process(workers.front(), failure, now);
    schedule(remaining_workers_of(process), at);
    // The CPU could not replay what a GPU has computed to the same bits.
    workers_[workers.front().value].with_everyone =
        of_device && pool_.node_of(process).devices.usable().empty();
  } else {
    schedule(workers, at);
    workers_[failure.culprit.value_or(workers.front()).value].with_everyone = escalate;
  }
  for (WorkerId worker : workers) processes_[placement_.process_of(worker).value].spawn_at = at;
  if (at > now) actions_.emplace_back(action::Wake{at});
}

// Returns whether the run continues.
bool Supervisor::record_device_failure(WorkerId worker, const Failure& failure, Seconds now) {
  if (options_.processes == 0) {
    if (failure.kind == FailureKind::kDeviceBusy) return true;
    coordinator_.fail(explain({worker}, failure, "With --processes 0 it cannot be restarted."));
    return false;
  }
  NodePool::Node& node = pool_.node_of(placement_.process_of(worker));
  const auto avoided = node.devices.record_failure(worker, hosting_of(worker), failure.kind,
                                                   coordinator_.position().round, now);
  if (node.devices.usable().empty() && !options_.falls_back_to_cpu) {
    coordinator_.fail(explain({worker}, failure,
                              "The GPU keeps failing, and no other GPU of the same model is left. "
                              "Use --device cpu or auto to continue without one."));
    return false;
  }
  if (!avoided) return true;
  actions_.emplace_back(Event(event::Warning{fmt::format(
      "GPU {}{} keeps failing and is avoided; {}", *avoided,
      node.name.empty() ? "" : " of " + node.name,
      node.devices.usable().empty() ? "the run goes on on the CPU, so the last bits may change"
                                    : "its workers move to another of the same model")}));
  return true;
}

// A new process also has new statics, a new heap, new threads and new contexts on its GPUs.
void Supervisor::escalate_to_process(WorkerId culprit, const Failure& failure, Seconds now) {
  const ProcessId process = placement_.process_of(culprit);
  const Failure killed{FailureKind::kKilled,
                       fmt::format("its process was restarted after {} {} had failed{}",
                                   is_of_device(failure.kind) ? "the GPU of worker" : "worker",
                                   culprit.value, is_of_device(failure.kind) ? "" : " twice"),
                       failure.place};
  for (WorkerId worker : remaining_workers_of(process)) coordinator_.lose(worker, killed, "", now);
  Process::Status& status = processes_[process.value].status;
  if (status != Process::Status::kUp) return;
  status = Process::Status::kBeingKilled;
  actions_.emplace_back(action::Kill{processes_[process.value].node, {process}});
}

void Supervisor::schedule(const std::vector<WorkerId>& workers, Seconds at) {
  restarts_pending_ = true;
  for (WorkerId worker : workers) {
    workers_[worker.value].restart_at = at;
    workers_[worker.value].with_everyone = false;
  }
}

void Supervisor::restart_what_is_due(Seconds now) {
  restarts_pending_ = false;
  for (ProcessId id; id.value < processes_.size(); id = id.next()) {
    Process& process = processes_[id.value];
    const std::vector<WorkerId> workers = remaining_workers_of(id);
    const NodePool::Assignment& assignment = pool_.assignment(id);
    if (process.status == Process::Status::kDown && process.spawn_at <= now && !workers.empty() &&
        assignment.node) {
      process.status = Process::Status::kUp;
      process.node = *assignment.node;
      DeviceHealth& devices = pool_.node_of(id).devices;
      devices.on_spawn(id);
      actions_.emplace_back(
          action::Spawn{*assignment.node, {id, {}, devices.usable(), assignment.moved_at}});
    }
    for (WorkerId worker : workers) {
      std::optional<Seconds>& at = workers_[worker.value].restart_at;
      if (at && *at <= now && process.status == Process::Status::kUp) {
        at.reset();
        coordinator_.restart(worker, workers_[worker.value].with_everyone);
      }
      restarts_pending_ = restarts_pending_ || at.has_value();
    }
  }
}

void Supervisor::announce() {
  for (WorkerId worker; worker.value < workers_.size(); worker = worker.next()) {
    const Attempt attempt = coordinator_.attempt_of(worker);
    if (workers_[worker.value].announced == attempt || !coordinator_.is_live(worker)) continue;
    const std::optional<int> pid = processes_[placement_.process_of(worker).value].pid;
    if (!pid) continue;
    workers_[worker.value].announced = attempt;
    const NodePool::Node& node = pool_.node_of(placement_.process_of(worker));
    actions_.emplace_back(Event(event::WorkerStarted{
        worker, attempt, *pid, node.devices.device_of(worker, hosting_of(worker)), node.name}));
  }
}

void Supervisor::advance(Seconds now) {
  if (!coordinator_.ending()) continue_move(now);
  if (!coordinator_.ending()) review_balance(now);
  const bool leaving = coordinator_.move_stage() == MoveStage::kLeaving;
  if (restarts_pending_ && !leaving && !coordinator_.ending()) restart_what_is_due(now);
  coordinator_.advance(now);
  if (coordinator_.ending()) return;
  note_end_of_move(now);
  policy_.on_progress(coordinator_.position().round);
  announce();
}

std::vector<WorkerId> Supervisor::remaining_workers_of(ProcessId process) const {
  std::vector<WorkerId> workers = placement_.workers_of(process);
  std::erase_if(workers,
                [&](WorkerId worker) { return coordinator_.attempt_of(worker) == kDropped; });
  return workers;
}

}  // namespace understudy::engine
