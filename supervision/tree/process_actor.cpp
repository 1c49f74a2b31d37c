#include "supervision/tree/process_actor.hpp"

#include <map>
#include <optional>
#include <utility>

#include "actors/protocol/attempt_filter.hpp"
#include "actors/runtime/worker_actor.hpp"
#include "base/invariant.hpp"
#include "base/overloaded.hpp"
#include "base/process/proc_files.hpp"
#include "kernels/threads.hpp"
#include "messages/transport/direct_connections.hpp"
#include "messages/transport/links.hpp"
#include "supervision/process/watchdog.hpp"

namespace understudy::engine {
namespace {

using BeatAtom = caf::atom_constant<caf::atom("beat")>;
using DialAtom = caf::atom_constant<caf::atom("dial")>;
using CutAtom = caf::atom_constant<caf::atom("cut")>;

constexpr std::size_t kMostDialledInProcess = 64;
constexpr std::uint64_t kLeastLogMemory = std::uint64_t{32} << 20U;
constexpr std::uint64_t kMostLogMemory = std::uint64_t{256} << 20U;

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
                [this](const Endpoint& peer) { report_unreachable(peer); },
                [this](std::shared_ptr<Session> session) { hand_over(std::move(session)); }}) {
    for (WorkerId worker : placement_.workers_of(process())) slots_[worker];
  }

  caf::behavior make_behavior() override {
    handle_->open(caf::actor_cast<caf::actor>(this));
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
        [this](DialAtom, std::uint32_t worker, const std::string& label) {
          links_.dial_labelled(placement_.process_of(WorkerId(worker)), label);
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

  std::uint32_t workers_on_host() const {
    return hosting_.workers_before + hosting_.neighbours.size();
  }
  std::uint64_t memory_share() const { return plan_.log->budget_bytes() / workers_on_host(); }

  WorkerOptions worker_options() const {
    const RecoveryOptions& recovery = options().recovery;
    const WorkerRange on_host = hosting_.neighbours;
    const bool shared = options().transport == Transport::kSharedMemory;
    const std::uint64_t most =
        recovery.log_memory_bytes.value_or(std::min(kMostLogMemory, memory_share()));
    const WorkerRange local = shared ? on_host : placement_.range_of(process());
    return {.log = recovery.mode == RecoveryMode::kConfined,
            .local = local,
            .forwards = hosting_.forwards(local),
            .least_log_memory = recovery.log_memory_bytes.value_or(std::min(kLeastLogMemory, most)),
            .most_log_memory = most};
  }

  std::shared_ptr<const WorkerContext> make_context() const {
    WorkerContext context{
        .workers = options().workers,
        .workers_on_host = workers_on_host(),
        .services = plan_.services,
        .store = {plan_.files, plan_.setup.run_folder, plan_.setup.run, plan_.setup.log_folder},
        .options = worker_options(),
        .log = plan_.log,
        .spins = plan_.cores >= workers_on_host(),
        .most_held_bytes = options().cluster ? memory_share() : 0,
        .shared_status = plan_.shared_status,
        .faults = plan_.setup.faults,
        .parent_pid = plan_.setup.parent_pid,
        .parent_is_root = parent() == kRootProcess,
        .cut_links = [handle = handle_] { handle->send(CutAtom::value); },
        .most_dialled = kMostDialledInProcess / slots_.size(),
        .dial =
            [handle = handle_](Address from, Address to) {
              handle->send(DialAtom::value, to.worker.value, direct_label(from, to));
            }};
    for (const auto& [worker, slot] : slots_) {
      const std::optional<int> device = Placement::device_of(worker, hosting_, options().devices);
      if (device) context.devices[worker] = *device;
    }
    return std::make_shared<const WorkerContext>(std::move(context));
  }

  void on_breakdown(const std::string& cause) override { failure_ = {kind_of_breakdown(), cause}; }

  void connect() {
    const ProcessSetup& setup = plan_.setup;
    if (plan_.key) links_.listen(*plan_.key, setup.listen_host, setup.ports, setup.root_host);
    links_.link_to_parent(setup.parent, std::move(plan_.to_parent));
  }

  void report_unreachable(const Endpoint& peer) {
    const Endpoint self{.process = process(), .node = plan_.setup.node};
    links_.send(parent(), NodeMessage(node::Unreachable{self, peer}));
  }

  void beat() {
    plan_.shared_status->beat(process(), unmapped_bytes());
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

  void hand_over(std::shared_ptr<Session> session) {
    auto ends = parse_direct_label(session->label());
    if (!ends) return;
    auto& [own, peer] = *ends;
    if (!slots_.contains(own.worker)) std::swap(own, peer);
    const auto slot = slots_.find(own.worker);
    if (slot == slots_.end() || !slot->second.actor || slot->second.executor->address() != own)
      return;
    slot->second.executor->on_connection(peer, std::move(session));
  }

  void on_envelope(Envelope envelope) {
    std::visit(Overloaded{
                   [&](WorkerCommands& commands) {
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
    links_.send(to, std::move(peer_message));
  }

  void route(WorkerStatus&& status) { links_.send(parent(), WorkerStatuses{{std::move(status)}}); }

  void route(AttemptFailed&& failed) {
    Slot& slot = slots_.at(failed.address.worker);
    if (failed.address.attempt != slot.filter.attempt()) return;
    slot.failed = failed;
    slot.actor = nullptr;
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

  // No kernel is running when the hosting changes.
  void adopt(const Hosting& hosting) {
    if (context_ && hosting == hosting_) return;
    if (hosting.threads != hosting_.threads) set_kernel_threads(hosting.threads);
    hosting_ = hosting;
    context_ = make_context();
  }

  void start_attempt(Slot& slot, const WorkerCommand& start) {
    adopt(std::get<Start>(start.body).hosting);
    end_attempt(slot);
    slot.failed.reset();
    slot.executor = std::make_shared<WorkerExecutor>(context_, start, slot.executor);
    slot.actor = spawn_worker(*this, slot.executor, options().workers);
  }

  void end_attempt(Slot& slot) {
    if (slot.executor) slot.executor->cancel();
    if (slot.actor) caf::anon_send_exit(std::exchange(slot.actor, nullptr), caf::exit_reason::kill);
  }

  ProcessPlan plan_;
  Placement placement_;
  Links links_;
  std::shared_ptr<ActorHandle> handle_ = std::make_shared<ActorHandle>();
  Hosting hosting_{.threads = options().threads};
  std::shared_ptr<const WorkerContext> context_;
  std::map<WorkerId, Slot> slots_;
  std::optional<Failure> failure_;
};

}  // namespace

caf::actor spawn_process_supervisor(caf::actor_system& system, ProcessPlan plan) {
  return system.spawn<ProcessActor>(std::move(plan));
}

}  // namespace understudy::engine
