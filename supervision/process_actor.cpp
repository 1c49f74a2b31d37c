#include "supervision/process_actor.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "actors/gate.hpp"
#include "actors/memory_use.hpp"
#include "actors/worker_actor.hpp"
#include "messages/invariant.hpp"
#include "messages/links.hpp"
#include "messages/overloaded.hpp"
#include "supervision/combiner.hpp"
#include "supervision/watchdog.hpp"

namespace understudy::engine {
namespace {

using BeatAtom = caf::atom_constant<caf::atom("beat")>;
using CutAtom = caf::atom_constant<caf::atom("cut")>;

// Bytes in flight to one mailbox from one sender. Over TLS they lie in buffers; in shared memory
// they lie where they would anyway, and the credit only bounds the number of envelopes.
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
                [this](const Endpoint& peer) { complain_of(peer); }}),
        combiner_([this](Reports reports) { links_.send(parent(), std::move(reports)); }) {
    for (WorkerId worker : placement_.workers_of(process())) slots_[worker];
  }

  caf::behavior make_behavior() override {
    postbox_->open(caf::actor_cast<caf::actor>(this));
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
    postbox_->close();
    links_.close();
    Crews crews;
    for (auto& [worker, slot] : slots_) {
      end_attempt(slot);
      if (slot.crew) crews.push_back(std::move(slot.crew));
    }
    std::exchange(plan_.on_end, nullptr)(std::move(crews), failure_);
  }

 private:
  struct Slot {
    Gate gate;
    caf::actor actor;
    std::shared_ptr<Crew> crew;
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
        .board = plan_.board,
        .drills = plan_.setup.drills,
        .parent_pid = plan_.setup.parent_pid,
        .parent_is_root = parent() == kRootProcess,
        .cut_links = [postbox = postbox_] { postbox->send(CutAtom::value); }};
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

  void complain_of(const Endpoint& peer) {
    const Endpoint self{.process = process(), .node = plan_.setup.node};
    links_.send(parent(), NodeMessage(node::Unreachable{self, peer}));
  }

  void beat() {
    plan_.board->beat(process(), unmapped_bytes());
    combiner_.flush();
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
    std::visit(
        Overloaded{
            [&](Orders& orders) {
              for (const Order& order : orders.list) combiner_.on_order(order);
              for (Order& order : orders.list) admit(std::move(order));
            },
            [&](Letter& letter) { admit(std::move(letter)); },
            [&](Directory& directory) {
              for (const Endpoint& peer : directory.endpoints) {
                if (peer.process != process()) links_.expect(peer);
              }
            },
            [&](Quit) { quit(); },
            [](auto&) { invariant(false, "a worker process is sent only what it can take"); },
        },
        envelope);
  }

  void route(Letter&& letter) {
    const ProcessId to = placement_.process_of(letter.to.worker);
    to == process() ? admit(std::move(letter)) : links_.send(to, std::move(letter));
  }

  void route(Report&& report) { combiner_.add(std::move(report)); }

  void route(AttemptFailed&& failed) {
    Slot& slot = slots_.at(failed.address.worker);
    if (failed.address.attempt != slot.gate.attempt()) return;
    slot.failed = failed;
    slot.actor = nullptr;
    combiner_.wait_for_nobody();
    links_.send(parent(), std::move(failed));
  }

  void admit(Gate::Item&& item) {
    Slot& slot = slots_.at(std::visit([](const auto& message) { return message.to.worker; }, item));
    for (Gate::Item& passed : slot.gate.admit(std::move(item))) {
      const auto* order = std::get_if<Order>(&passed);
      if (order != nullptr && std::holds_alternative<Start>(order->body)) {
        start_attempt(slot, *order);
      } else if (slot.actor) {
        std::visit([&](auto& message) { send(slot.actor, std::move(message)); }, passed);
      }
    }
  }

  void start_attempt(Slot& slot, const Order& start) {
    end_attempt(slot);
    slot.failed.reset();
    slot.crew =
        std::make_shared<Crew>(context_, start.to, std::get<Start>(start.body).epoch, slot.crew);
    const bool shared = options().transport == Transport::kSharedMemory && !options().cluster;
    WorkerOptions own{context_->confined, shared ? kSharedCreditBytes : kTlsCreditBytes};
    if (options().cluster) own.neighbours = plan_.setup.neighbours;
    slot.actor = spawn_worker(*this, start, own, slot.crew);
  }

  void end_attempt(Slot& slot) {
    if (slot.crew) slot.crew->cancel();
    if (slot.actor) caf::anon_send_exit(std::exchange(slot.actor, nullptr), caf::exit_reason::kill);
  }

  ProcessPlan plan_;
  Placement placement_;
  Links links_;
  Combiner combiner_;
  std::shared_ptr<Postbox> postbox_ = std::make_shared<Postbox>();
  std::shared_ptr<const WorkerContext> context_;
  std::map<WorkerId, Slot> slots_;
  std::optional<Failure> failure_;
};

}  // namespace

caf::actor spawn_process_supervisor(caf::actor_system& system, ProcessPlan plan) {
  return system.spawn<ProcessActor>(std::move(plan));
}

}  // namespace understudy::engine
