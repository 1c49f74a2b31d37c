#include "supervision/root_actor.hpp"

#include <unistd.h>

#include <chrono>
#include <set>
#include <utility>

#include "messages/invariant.hpp"
#include "messages/overloaded.hpp"
#include "supervision/gauges.hpp"
#include "supervision/node_actor.hpp"
#include "supervision/node_roll.hpp"
#include "supervision/root_storage.hpp"
#include "supervision/supervisor.hpp"
#include "supervision/switchboard.hpp"
#include "supervision/watchdog.hpp"

namespace understudy::engine {
namespace {

using WakeAtom = caf::atom_constant<caf::atom("wake")>;
using RollAtom = caf::atom_constant<caf::atom("roll")>;
using QuitAtom = caf::atom_constant<caf::atom("quit")>;

constexpr Seconds kTick{0.25};
// For the nodes to end their processes, which might otherwise still write as the run is tidied.
constexpr Seconds kTimeForNodesToEnd{3};
constexpr std::size_t kMostRefusalsTold = 16;

ProcessSetup pattern_for(const TreePlan& tree) {
  return {.neighbours = {WorkerId(0), WorkerId(tree.options.workers)},
          .parent = {kRootProcess},
          .parent_pid = ::getpid(),
          .listen_host = tree.reception.host,
          .ports = tree.reception.ports,
          .options = tree.options,
          .run = tree.store.run,
          .run_folder = tree.store.folder,
          .log_folder = tree.store.log_folder,
          .output_folder = tree.output_folder,
          .drills = tree.drills,
          .job_description = tree.job_description,
          .brief = tree.reception.brief};
}

node::Dismissal farewell_for(const Outcome& outcome) {
  using Kind = node::Dismissal::Kind;
  if (const auto* failed = std::get_if<Failed>(&outcome)) return {Kind::kFailed, failed->message};
  if (std::holds_alternative<Stopped>(outcome)) return {Kind::kStopped, "the run was stopped"};
  return {Kind::kSucceeded, ""};
}

CoordinatorPlan coordinator_plan(const TreePlan& tree) {
  CoordinatorPlan plan{tree.options, tree.epoch, tree.checkpoints};
  for (const Drill& drill : tree.drills) {
    if (drill.moment != Drill::Moment::kCheckpoint) plan.settled_places.insert(drill.place);
  }
  return plan;
}

class RootActor final : public Supervised {
 public:
  RootActor(caf::actor_config& config, RootPlan plan)
      : Supervised(config),
        plan_(std::move(plan)),
        setup_(pattern_for(plan_.tree)),
        board_(std::make_shared<Board>(board_shape(setup_))),
        supervisor_(coordinator_plan(plan_.tree), plan_.tree.store.run.value),
        gauges_(supervisor_.coordinator(), setup_.options.workers),
        links_(this, {kRootProcess}, setup_.options.heartbeat_timeout,
               {[this](ProcessId link) {
                  if (is_worker_process(link)) on_linked(switchboard_.on_link(link));
                },
                [this](Envelope envelope) { on_envelope(std::move(envelope)); },
                [this](ProcessId link) { on_closed(link); }}),
        switchboard_(links_, setup_.options),
        roll_(
            setup_, plan_.tree.key, plan_.tree.reception.build,
            {[this](ProcessId link, NodeMessage message) { links_.send(link, std::move(message)); },
             std::bind_front(&RootActor::on_ready, this),
             std::bind_front(&RootActor::on_unfit, this),
             [this](NodeId node, const std::string& cause) {
               announce_ends([&](const Endpoint& endpoint) { return endpoint.node == node; });
               tell(&Supervisor::on_node_lost, node, cause);
             }}) {}

  caf::behavior make_behavior() override {
    postbox_->open(caf::actor_cast<caf::actor>(this));
    // CAF does not catch what this function throws, so the work begins with a message.
    send(this, caf::open_atom::value);
    return links_.handlers().or_else(
        [this](caf::open_atom) { begin(); }, [this](QuitAtom) { quit(); },
        [this](RollAtom) {
          send_later(watchdog_tick(setup_.options), RollAtom::value);
          roll_.tick();
        },
        [this](const Committed& committed) {
          if (committed.fatal) supervisor_.fail({FailureKind::kFatal, committed.error}, now());
          tell(&Supervisor::on_committed, committed.error);
        },
        [this](const SnapshotStored& published) {
          for (const Event& event : published.events) perform(event);
          tell(&Supervisor::on_published, published.error);
        },
        [this](StorageIdle) { std::exchange(plan_.on_outcome, nullptr)(outcome_.value()); },
        [this](Failed& failed) { tell(&Supervisor::fail, std::move(failed)); },
        [this](const Farewell& farewell) { dismiss_nodes(farewell.end); },
        [this](StopAtom) { tell(&Supervisor::stop); },
        [this](WakeAtom) { tell(&Supervisor::on_tick); },
        [this](TickAtom) {
          send_later(kTick, TickAtom::value);
          tell(&Supervisor::on_tick);
          if (!outcome_) plan_.tree.notify(gauges_.pulse(now()));
        });
  }

  // Children stop in the reverse of the order in which they were started.
  void on_exit() override {
    postbox_->close();
    storage_.join();
    if (!outcome_) outcome_ = Failed{FailureKind::kFatal, "the root supervisor was shut down"};
    switchboard_.send_to_all(Quit{});
    links_.close();
    const bool graceful = std::holds_alternative<Succeeded>(*outcome_);
    if (node_) caf::anon_send(std::exchange(node_, nullptr), Shutdown{graceful});
    // Each of these was handed on if the child that answers for it was started.
    if (plan_.on_processes_gone) plan_.on_processes_gone();
    if (plan_.on_crews_cancelled) plan_.on_crews_cancelled({});
    if (plan_.on_outcome) plan_.on_outcome(std::move(*outcome_));
  }

 private:
  Seconds now() const { return std::chrono::steady_clock::now() - began_; }
  bool own_processes() const { return plan_.tree.options.processes > 0; }

  void on_breakdown(const std::string& cause) override {
    outcome_ = Failed{kind_of_breakdown(), cause};
  }

  void begin() {
    if (own_processes()) {
      setup_.parent = links_.listen(Key(plan_.tree.key), kLoopback, {}, kLoopback);
      setup_.key_fd = plan_.key_fd;
    }
    setup_.board_fd = board_->file().get();
    node_ = spawn_node_supervisor(*this, setup_, board_,
                                  std::exchange(plan_.on_processes_gone, nullptr));
    links_.attach(kOwnNode, node_);
    if (Reception& reception = plan_.tree.reception; reception.socket) {
      links_.keep_door(std::move(*reception.socket), reception.keys,
                       std::bind_front(&RootActor::on_refused, this));
      send(this, RollAtom::value);
    }
    send_later(kTick, TickAtom::value);
    act();
  }

  /// Gives the supervisor an event, and does what it then asks for.
  template <class Handler, class... Arguments>
  void tell(Handler handler, Arguments&&... arguments) {
    (supervisor_.*handler)(std::forward<Arguments>(arguments)..., now());
    act();
  }

  void act() {
    for (RootAction& action : supervisor_.take_actions()) {
      if (!std::holds_alternative<Order>(action)) send_orders();
      std::visit([&](auto& asked) { perform(std::move(asked)); }, action);
    }
    send_orders();
  }

  /// To a node's own process, or to the node supervisor of the root's host.
  std::optional<ProcessId> link_of(std::optional<NodeId> node) const {
    if (node == kRootNode) return kOwnNode;
    return node ? roll_.link_of(*node) : std::nullopt;
  }

  void send_orders() {
    switchboard_.send(std::exchange(orders_, {}), [&](ProcessId process) {
      const std::optional<ProcessId> link = link_of(supervisor_.fleet().berth(process).node);
      return link == kOwnNode ? process : link;
    });
  }

  void perform(Order&& order) { orders_.push_back(std::move(order)); }

  void perform(action::Kill kill) {
    if (const auto link = link_of(supervisor_.fleet().berth(kill.process).node)) {
      links_.send(*link, NodeMessage(node::Kill{kill.process}));
    }
  }

  void perform(action::Dismiss&& dismiss) {
    roll_.dismiss(dismiss.node, dismiss.why);
    announce_ends([&](const Endpoint& endpoint) { return endpoint.node == dismiss.node; });
  }

  void perform(action::Wake wake) { send_later(wake.at - now(), WakeAtom::value); }

  void perform(const Event& event) {
    if (!plan_.on_outcome) return;
    plan_.tree.notify(event);
    if (gauges_.timings_due(event, now())) plan_.tree.notify(gauges_.timings());
  }

  void perform(Outcome&& outcome) {
    outcome_ = std::move(outcome);
    plan_.tree.notify(gauges_.timings());
    if (std::holds_alternative<Failed>(*outcome_) && plan_.tree.keep_starts) {
      plan_.tree.keep_starts(supervisor_.coordinator().starts());
    }
    perform(Event(event::Traffic{links_.traffic().messages, links_.traffic().bytes}));
    if (roll_.empty() || !std::holds_alternative<Succeeded>(*outcome_))
      return dismiss_nodes(*outcome_);
    storage_.report_when_idle();
  }

  void dismiss_nodes(const Outcome& end) {
    if (std::exchange(dismissed_, true)) return;
    roll_.dismiss_all(farewell_for(end));
    roll_.empty() ? quit() : send_later(kTimeForNodesToEnd, QuitAtom::value);
  }

  void perform(action::Spawn&& spawn) {
    const ProcessId process = spawn.what.process;
    if (own_processes()) {
      spawn.what.incarnation = incarnations_ = incarnations_.next();
      if (spawn.node == kRootNode) return switchboard_.spawn(std::move(spawn.what));
      if (const auto link = link_of(spawn.node))
        links_.send(*link, NodeMessage(std::move(spawn.what)));
      return;
    }
    auto on_end = [postbox = postbox_, done = std::exchange(plan_.on_crews_cancelled, nullptr)](
                      Crews crews, const std::optional<Failure>& failure) {
      postbox->send(failure ? Failed{failure->kind, failure->cause} : Failed{FailureKind::kFatal});
      done(std::move(crews));
    };
    links_.attach(process, spawn_process_supervisor(
                               system(), {setup_, plan_.tree.services, plan_.tree.store.files,
                                          board_, std::nullopt, caf::actor_cast<caf::actor>(this),
                                          std::move(on_end)}));
    switchboard_.on_link(process);
    supervisor_.on_spawned(process, ::getpid(), now());
    tell(&Supervisor::on_connected, process);
  }

  void perform(action::Commit&& commit) { storage_.take(std::move(commit)); }
  void perform(action::Publish&& publish) { storage_.take(std::move(publish)); }
  void perform(action::Prune&& prune) { storage_.take(std::move(prune)); }

  void announce(const Directory& news) {
    switchboard_.announce(news);
    roll_.send_to_all([&](ProcessId link) { links_.send(link, news); });
  }

  template <class Ended>
  void announce_ends(const Ended& ended) {
    Directory news = switchboard_.directory();
    std::erase_if(news.endpoints,
                  [&](const Endpoint& one) { return one.port == 0 || !ended(one); });
    for (Endpoint& endpoint : news.endpoints) endpoint.port = 0;
    announce(news);
  }

  void on_linked(const Endpoint& endpoint) {
    announce({{endpoint}});
    tell(&Supervisor::on_connected, endpoint.process);
  }

  void on_ready(NodeId node, const node::Join& join, const node::Ready& ready) {
    links_.send(roll_.link_of(node).value(), switchboard_.directory());
    tell(&Supervisor::on_node_joined, node, join.name, join.pid, ready.devices);
  }

  void on_unfit(const node::Join& join, const std::string& trouble) {
    tell(&Supervisor::on_node_refused, join, trouble);
  }

  void on_refused(const Caller& caller) {
    const std::string text = "a connection from " + caller.host + " was refused: it has " +
                             (caller.refusal == Refusal::kNoKey ? "no key" : "the wrong key");
    if (refusals_.size() < kMostRefusalsTold && refusals_.insert(text).second) {
      perform(Event(event::Warning{text}));
    }
  }

  void on_closed(ProcessId link) {
    links_.forget(link);
    roll_.on_closed(link);
    if (outcome_ && roll_.empty()) quit();
  }

  void on_envelope(Envelope envelope) {
    if (const auto* reports = std::get_if<Reports>(&envelope)) {
      return tell(&Supervisor::on_reports, reports->list);
    }
    const std::optional<ProcessId> link = links_.sender();
    if (!link) return;
    if (auto* message = std::get_if<NodeMessage>(&envelope)) return on_message(*link, *message);
    auto& failed = std::get<AttemptFailed>(envelope);
    if (is_worker_process(*link)) return links_.send(kOwnNode, std::move(failed));
    tell(&Supervisor::on_worker_failed, failed.address, failed.failure, failed.output);
  }

  void on_message(ProcessId link, NodeMessage& message) {
    roll_.on_heard(link);
    if (auto* join = std::get_if<node::Join>(&message))
      return roll_.on_join(link, std::move(*join));
    if (const auto* ready = std::get_if<node::Ready>(&message)) return roll_.on_ready(link, *ready);
    const std::optional<NodeId> node = link <= kOwnNode ? kRootNode : roll_.node_at(link);
    if (!node) return;
    const Overloaded handle{
        [&](const node::Spawned& spawned) {
          tell(&Supervisor::on_spawned, spawned.process, spawned.pid);
        },
        [&](const node::Linked& linked) { on_linked(linked.endpoint); },
        [&](const node::Exited& exited) {
          if (node == kRootNode) switchboard_.on_exited(exited.process);
          announce_ends(
              [&](const Endpoint& endpoint) { return endpoint.process == exited.process; });
          tell(&Supervisor::on_exited, exited.process, exited.failure, exited.output);
        },
        [&](const node::Unreachable& dial) {
          tell(&Supervisor::on_unreachable, dial.from.node, dial.to.node);
        },
        [&](node::Leaving) { tell(&Supervisor::on_node_leaving, *node); },
        [](node::Beat) {},
        [&](const node::Health& health) { gauges_.on_health(health, now()); },
        [](const auto&) { invariant(false, "the root is sent only what it can take"); },
    };
    std::visit(handle, std::as_const(message));
  }

  RootPlan plan_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  ProcessSetup setup_;
  std::shared_ptr<Board> board_;
  Supervisor supervisor_;
  Gauges gauges_;
  Links links_;
  Switchboard switchboard_;
  NodeRoll roll_;
  std::vector<Order> orders_;  ///< Those that will leave together.
  std::set<std::string> refusals_;
  caf::actor node_;
  Incarnation incarnations_;
  std::optional<Outcome> outcome_;
  bool dismissed_ = false;
  std::shared_ptr<Postbox> postbox_ = std::make_shared<Postbox>();
  RootStorage storage_{plan_.tree, postbox_};
};

}  // namespace

caf::actor spawn_root_supervisor(caf::actor_system& system, RootPlan plan) {
  return system.spawn<RootActor>(std::move(plan));
}

}  // namespace understudy::engine
