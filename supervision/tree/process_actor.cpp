#include "supervision/tree/process_actor.hpp"

#include <map>
#include <optional>
#include <utility>

#include "actors/protocol/attempt_filter.hpp"
#include "actors/runtime/worker_actor.hpp"
#include "base/invariant.hpp"
#include "base/overloaded.hpp"
#include "base/process/proc_files.hpp"
#include "messages/transport/links.hpp"
#include "supervision/process/watchdog.hpp"
#include "supervision/tree/status_batcher.hpp"

namespace understudy::engine {
namespace {

using BeatAtom = caf::atom_constant<caf::atom("beat")>;
using CutAtom = caf::atom_constant<caf::atom("cut")>;

// Bytes in flight to one mailbox from one sender. Over TLS they take buffer space. In shared memory
// they take no extra space, and the credit only bounds the number of envelopes.
constexpr std::uint64_t kTlsCreditBytes = std::uint64_t{4} << 20U;
constexpr std::uint64_t kSharedCreditBytes = std::uint64_t{256} << 20U;

class ProcessActor final : public Supervised {
 public:
  ProcessActor(caf::actor_config& config, ProcessPlan plan)
      : Supervised(config),
        plan_(std::move(plan)),
        placement_(options()),
        links_(this,
               {.process = process(),
                .incarnation = plan_.setup.incarnation,
                .node = plan_.setup.node},
               options().heartbeat_timeout,
               {[this](ProcessId peer) { on_link(peer); },
                [this](Envelope envelope) { on_envelope(std::move(envelope)); }, nullptr,
                [this](const Endpoint& peer) { report_unreachable(peer); }}),
        batcher_([this](WorkerStatuses statuses) { links_.send(parent(), std::move(statuses)); }) {
    for (WorkerId worker : placement_.workers_of(process())) slots_[worker];
  }

  caf::behavior make_behavior() override {
    handle_->open(caf::actor_cast<caf::actor>(this));
    context_ = make_context();
    beat();
    if (plan_.root) {
      links_.attach(parent(), std::exchange(plan_.root, nullptr));
    } else {
      send(this, caf::open_atom::value);
    }
    return links_.handlers().or_else(
        [this](caf::open_atom) { connect(); },
        [this](Outbound& out) {
          std::visit([&](auto& body) { route(std::move(body)); }, out.body);
        },
        [this](BeatAtom) { beat(); }, [this](CutAtom) { links_.cut(); });
  }

  void on_exit() override {
    handle_->close();
    links_.close();
    WorkerExecutors executors;
    for (auto& [worker, slot] : slots_) {
      end_attempt(slot);
      if (slot.executor) executors.push_back(std::move(slot.executor));
    }
    std::exchange(plan_.on_end, nullptr)(std::move(executors), failure_);
  }

 private:
  struct Slot {
    AttemptFilter filter;
    caf::actor actor;
    std::shared_ptr<WorkerExecutor> executor;
    std::optional<AttemptFailed> failed;  ///< Of the current attempt.
  };

  const TreeOptions& options() const { return plan_.setup.options; }
  ProcessId process() const { return plan_.setup.process; }
  ProcessId parent() const { return plan_.setup.parent.process; }

  std::shared_ptr<const WorkerContext> make_context() const {
    const bool shared = options().transport == Transport::kSharedMemory;
    WorkerContext context{
        .workers = options().workers,
        .services = plan_.services,
        .store = {plan_.files, plan_.setup.run_folder, plan_.setup.run, plan_.setup.log_folder},
        .confined = options().recovery.mode == RecoveryMode::kConfined,
        .shared_status = plan_.shared_status,
        .faults = plan_.setup.faults,
        .parent_pid = plan_.setup.parent_pid,
        .parent_is_root = parent() == kRootProcess,
        .cut_links = [handle = handle_] { handle->send(CutAtom::value); }};
    for (WorkerId worker; worker.value < context.workers; worker = worker.next()) {
      context.maps_batches.push_back(shared && plan_.setup.neighbours.contains(worker) &&
                                     !slots_.contains(worker));
      const std::optional<int> device = placement_.device_of(worker, options().devices);
      if (device && slots_.contains(worker)) context.devices[worker] = *device;
    }
    return std::make_shared<const WorkerContext>(std::move(context));
  }

  void on_breakdown(const std::string& cause) override { failure_ = {kind_of_breakdown(), cause}; }

  void connect() {
    const ProcessSetup& setup = plan_.setup;
    links_.listen(plan_.key.value(), setup.listen_host, setup.ports, setup.root_host);
    links_.expect(setup.parent);
  }

  void report_unreachable(const Endpoint& peer) {
    const Endpoint self{.process = process(), .node = plan_.setup.node};
    links_.send(parent(), NodeMessage(node::Unreachable{self, peer}));
  }

  void beat() {
    plan_.shared_status->beat(process(), unmapped_bytes());
    batcher_.flush();
    send_later(watchdog_tick(options()) / 2, BeatAtom::value);
  }

  void on_link(ProcessId peer) {
    LinkRestored link;
    if (peer != parent()) link.peers = placement_.workers_of(peer);
    for (const auto& [worker, slot] : slots_) {
      if (slot.actor) send(slot.actor, link);
      if (slot.failed && peer == parent()) links_.send(parent(), *slot.failed);
    }
  }

  void on_envelope(Envelope envelope) {
    std::visit(Overloaded{
                   [&](WorkerCommands& commands) {
                     for (const WorkerCommand& command : commands.list)
                       batcher_.on_command(command);
                     for (WorkerCommand& command : commands.list) admit(std::move(command));
                   },
                   [&](PeerMessage& peer_message) { admit(std::move(peer_message)); },
                   [&](Directory& directory) {
                     for (const Endpoint& peer : directory.endpoints) {
                       if (peer.process != process()) links_.expect(peer);
                     }
                   },
                   [&](Quit) { quit(); },
                   [](auto&) { invariant(false, "a worker process receives only known messages"); },
               },
               envelope);
  }

  void route(PeerMessage&& peer_message) {
    const ProcessId to = placement_.process_of(peer_message.to.worker);
    to == process() ? admit(std::move(peer_message)) : links_.send(to, std::move(peer_message));
  }

  void route(WorkerStatus&& status) { batcher_.add(std::move(status)); }

  void route(AttemptFailed&& failed) {
    Slot& slot = slots_.at(failed.address.worker);
    if (failed.address.attempt != slot.filter.attempt()) return;
    slot.failed = failed;
    slot.actor = nullptr;
    batcher_.wait_for_nobody();
    links_.send(parent(), std::move(failed));
  }

  void admit(AttemptFilter::Item&& item) {
    Slot& slot = slots_.at(std::visit([](const auto& message) { return message.to.worker; }, item));
    for (AttemptFilter::Item& passed : slot.filter.admit(std::move(item))) {
      const auto* command = std::get_if<WorkerCommand>(&passed);
      if (command != nullptr && std::holds_alternative<Start>(command->body)) {
        start_attempt(slot, *command);
      } else if (slot.actor) {
        std::visit([&](auto& message) { send(slot.actor, std::move(message)); }, passed);
      }
    }
  }

  void start_attempt(Slot& slot, const WorkerCommand& start) {
    end_attempt(slot);
    slot.failed.reset();
    slot.executor = std::make_shared<WorkerExecutor>(
        context_, start.to, std::get<Start>(start.body).epoch, slot.executor);
    const bool shared = options().transport == Transport::kSharedMemory && !options().cluster;
    WorkerOptions own{context_->confined, shared ? kSharedCreditBytes : kTlsCreditBytes};
    if (options().cluster) own.neighbours = plan_.setup.neighbours;
    slot.actor = spawn_worker(*this, start, own, slot.executor);
  }

  void end_attempt(Slot& slot) {
    if (slot.executor) slot.executor->cancel();
    if (slot.actor) caf::anon_send_exit(std::exchange(slot.actor, nullptr), caf::exit_reason::kill);
  }

  ProcessPlan plan_;
  Placement placement_;
  Links links_;
  StatusBatcher batcher_;
  std::shared_ptr<ActorHandle> handle_ = std::make_shared<ActorHandle>();
  std::shared_ptr<const WorkerContext> context_;
  std::map<WorkerId, Slot> slots_;
  std::optional<Failure> failure_;
};

}  // namespace

caf::actor spawn_process_supervisor(caf::actor_system& system, ProcessPlan plan) {
  return system.spawn<ProcessActor>(std::move(plan));
}

}  // namespace understudy::engine
