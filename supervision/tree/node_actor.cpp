#include "supervision/tree/node_actor.hpp"

#include <fcntl.h>

#include <map>
#include <optional>
#include <system_error>
#include <utility>

#include "actors/protocol/log_segments.hpp"
#include "actors/runtime/host_log.hpp"
#include "base/invariant.hpp"
#include "base/overloaded.hpp"
#include "base/process/process_limits.hpp"
#include "supervision/process/child_process.hpp"
#include "supervision/process/watchdog.hpp"

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::ProcessId)

namespace understudy::engine {
namespace {

constexpr Seconds kTimeToQuit{2};
constexpr Seconds kTimeBetweenHealth{0.2};

class NodeActor final : public Supervised {
 public:
  NodeActor(caf::actor_config& config, caf::actor owner, ProcessSetup setup,
            std::shared_ptr<SharedStatus> shared_status, std::function<void()> on_end)
      : Supervised(config, Thread::kOfScheduler),  // It waits for forks and for children.
        owner_(std::move(owner)),
        setup_(std::move(setup)),
        shared_status_(std::move(shared_status)),
        on_end_(std::move(on_end)),
        watchdog_(setup_.options, *shared_status_) {
    if (setup_.options.processes == 0) watchdog_.watch(ProcessId(0));
  }

  caf::behavior make_behavior() override {
    handle_->open(caf::actor_cast<caf::actor>(this));
    send_later(watchdog_tick(setup_.options), TickAtom::value);
    return {
        [this](Envelope& envelope) { on_envelope(std::move(envelope)); },
        [this](ProcessId ended) { reap(ended); },
        [this](TickAtom) { tick(); },
        [this](Shutdown shutdown) {
          if (!shutdown.graceful || children_.empty() || shutting_down_) quit();
          shutting_down_ = true;
          send_later(kTimeToQuit, Shutdown{});
        },
    };
  }

  void on_exit() override {
    handle_->close();
    for (const auto& [id, child] : children_) child.process->kill();
    children_.clear();
    owner_ = nullptr;
    std::exchange(on_end_, nullptr)();
  }

 private:
  struct Child {
    std::unique_ptr<ChildProcess> process;
    std::optional<Failure> killed_for;
    bool leaves = false;
  };

  void on_breakdown(const std::string& cause) override {
    send(owner_, Failed{kind_of_breakdown(), "the node supervisor failed: " + cause});
  }

  void tell(NodeMessage message) { send(owner_, Envelope(std::move(message))); }

  void on_envelope(Envelope envelope) {
    if (auto* failed = std::get_if<AttemptFailed>(&envelope)) return complete(std::move(*failed));
    const Overloaded handle{
        [&](const node::Spawn& spawn) { start(spawn); },
        [&](node::Kill kill) {
          if (!children_.contains(kill.process)) return;
          children_.at(kill.process).leaves = kill.leaves;
          children_.at(kill.process).process->kill();
        },
        [](const auto&) { invariant(false, "a node supervisor receives only known messages"); },
    };
    std::visit(handle, std::get<NodeMessage>(envelope));
  }

  // Each node has its own `SharedStatus`, which does not know what has fired on another node.
  void mark_faults_fired(const node::Spawn& spawn) {
    const WorkerRange workers = Placement(setup_.options).range_of(spawn.process);
    for (std::size_t at = 0; at < setup_.faults.size() && spawn.moved_at; ++at) {
      const FaultSpec& fault = setup_.faults[at];
      if (workers.contains(fault.worker) && fault.place <= *spawn.moved_at)
        shared_status_->claim_fault(at);
    }
  }

  void start(const node::Spawn& spawn) {
    ProcessSetup setup = setup_;
    setup.process = spawn.process;
    setup.incarnation = spawn.incarnation;
    setup.options.devices = spawn.devices;
    mark_faults_fired(spawn);
    watchdog_.watch(spawn.process);
    try {
      auto child = std::make_unique<ChildProcess>(
          std::move(setup), [handle = handle_, id = spawn.process] { handle->send(id); });
      tell(node::Spawned{spawn.process, child->pid()});
      children_[spawn.process] = {std::move(child)};
    } catch (const std::system_error& error) {
      const std::optional<std::string> limit = limit_behind_current_exception();
      const FailureKind kind = limit ? FailureKind::kLimitReached : FailureKind::kTransient;
      tell(node::Exited{spawn.process, {kind, limit.value_or(error.what())}});
    }
  }

  void reap(ProcessId id) {
    const Child child = std::move(children_.extract(id).mapped());
    const Failure end = child.process->reap();
    Failure failure = child.killed_for.value_or(end);
    for (const WorkerId worker : Placement(setup_.options).workers_of(id)) {
      failure.reached = std::max(failure.reached, shared_status_->position_of(worker));
    }
    if (child.leaves) free_logs_of(id);
    tell(node::Exited{id, std::move(failure), child.process->output()});
    if (shutting_down_ && children_.empty()) quit();
  }

  void free_logs_of(ProcessId id) const {
    HostLog log(setup_.options.workers, Descriptor(::fcntl(setup_.log_fd, F_DUPFD_CLOEXEC, 0)));
    free_logs(log, Placement(setup_.options).range_of(id));
  }

  void complete(AttemptFailed failed) {
    const ProcessId id = Placement(setup_.options).process_of(failed.address.worker);
    if (children_.contains(id)) failed.output = children_.at(id).process->output();
    send(owner_, Envelope(std::move(failed)));
  }

  void tell_health() {
    since_health_ += watchdog_tick(setup_.options);
    if (since_health_ < kTimeBetweenHealth) return;
    since_health_ = Seconds(0);
    node::Health health;
    for (const auto& [id, child] : children_) watchdog_.describe(id, health);
    if (setup_.options.processes == 0) watchdog_.describe(ProcessId(0), health);
    if (!health.workers.empty()) tell(std::move(health));
  }

  void tick() {
    send_later(watchdog_tick(setup_.options), TickAtom::value);
    for (auto& [id, child] : children_) {
      if (child.killed_for) continue;
      child.killed_for =
          watchdog_.tick(id, [&process = *child.process] { return process.is_busy(); });
      if (child.killed_for) child.process->kill();
    }
    const bool in_root = setup_.options.processes == 0;
    const std::optional<Failure> hung =
        in_root ? watchdog_.tick(ProcessId(0), [] { return true; }) : std::nullopt;
    tell_health();
    if (hung) {
      send(owner_, Failed{hung->kind, "worker " + std::to_string(hung->culprit->value) +
                                          " failed " + describe(hung->place) + ": " + hung->cause +
                                          ". With --processes 0 it cannot be restarted."});
    }
  }

  caf::actor owner_;
  ProcessSetup setup_;
  std::shared_ptr<SharedStatus> shared_status_;
  std::function<void()> on_end_;
  Watchdog watchdog_;
  std::shared_ptr<ActorHandle> handle_ = std::make_shared<ActorHandle>();
  std::map<ProcessId, Child> children_;
  Seconds since_health_{0};
  bool shutting_down_ = false;
};

}  // namespace

caf::actor spawn_node_supervisor(caf::event_based_actor& owner, ProcessSetup setup,
                                 std::shared_ptr<SharedStatus> shared_status,
                                 std::function<void()> on_end) {
  return owner.spawn<NodeActor>(caf::actor_cast<caf::actor>(&owner), std::move(setup),
                                std::move(shared_status), std::move(on_end));
}

}  // namespace understudy::engine
