#include "supervision/tree/root_actor.hpp"

#include <unistd.h>

#include <chrono>
#include <set>
#include <utility>

#include "base/invariant.hpp"
#include "base/overloaded.hpp"
#include "supervision/core/root_shutdown.hpp"
#include "supervision/core/supervisor.hpp"
#include "supervision/process/watchdog.hpp"
#include "supervision/tree/node_actor.hpp"
#include "supervision/tree/node_membership.hpp"
#include "supervision/tree/process_router.hpp"
#include "supervision/tree/root_storage.hpp"
#include "supervision/tree/status_sampler.hpp"

namespace understudy::engine {
namespace {

using WakeAtom = caf::atom_constant<caf::atom("wake")>;
using MembershipTickAtom = caf::atom_constant<caf::atom("membership")>;
using QuitAtom = caf::atom_constant<caf::atom("quit")>;

constexpr Seconds kTick{0.25};
constexpr std::size_t kMostRefusalWarnings = 16;

ProcessSetup setup_template(const TreePlan& tree) {
  return {.parent = {kRootProcess},
          .parent_pid = ::getpid(),
          .listen_host = tree.cluster_listener.host,
          .ports = tree.cluster_listener.ports,
          .options = tree.options,
          .run = tree.store.run,
          .run_folder = tree.store.folder,
          .log_folder = tree.store.log_folder,
          .output_folder = tree.output_folder,
          .faults = tree.faults,
          .job_description = tree.job_description,
          .node_config = tree.cluster_listener.node_config};
}

CoordinatorPlan coordinator_plan(const TreePlan& tree) {
  CoordinatorPlan plan{tree.options, tree.epoch, tree.checkpoints};
  for (const FaultSpec& fault : tree.faults) {
    if (fault.moment != FaultSpec::Moment::kCheckpoint) plan.settled_places.insert(fault.place);
  }
  return plan;
}

class RootActor final : public Supervised {
 public:
  RootActor(caf::actor_config& config, RootPlan plan)
      : Supervised(config),
        plan_(std::move(plan)),
        setup_(setup_template(plan_.tree)),
        shared_status_(std::make_shared<SharedStatus>(shared_status_shape(setup_))),
        supervisor_(coordinator_plan(plan_.tree), plan_.tree.store.run.value),
        sampler_(supervisor_.coordinator(), setup_.options.workers),
        links_(this, {kRootProcess}, setup_.options.heartbeat_timeout,
               {[this](ProcessId link) {
                  if (is_worker_process(link)) on_linked(router_.on_link(link));
                },
                [this](Envelope envelope) { on_envelope(std::move(envelope)); },
                [this](ProcessId link) { on_closed(link); }}),
        router_(links_, setup_.options),
        membership_(
            setup_, plan_.tree.key, plan_.tree.cluster_listener.build,
            {[this](ProcessId link, NodeMessage message) { links_.send(link, std::move(message)); },
             std::bind_front(&RootActor::on_ready, this),
             std::bind_front(&RootActor::on_unfit, this),
             [this](NodeId node, const std::string& cause) {
               announce_ends([&](const Endpoint& endpoint) { return endpoint.node == node; });
               dispatch(&Supervisor::on_node_lost, node, cause);
             }}) {}

  caf::behavior make_behavior() override {
    handle_->open(caf::actor_cast<caf::actor>(this));
    // CAF does not catch what this function throws, so the work begins with a message.
    send(this, caf::open_atom::value);
    return links_.handlers().or_else(
        [this](caf::open_atom) { begin(); },
        [this](QuitAtom) { dispatch(&RootShutdown::on_timeout); },
        [this](MembershipTickAtom) {
          send_later(watchdog_tick(setup_.options), MembershipTickAtom::value);
          membership_.tick();
        },
        [this](const Committed& committed) {
          if (committed.fatal)
            supervisor_.fail({FailureKind::kFatal, committed.error->message}, now());
          dispatch(&Supervisor::on_committed, committed.error);
        },
        [this](const SnapshotStored& published) {
          for (const Event& event : published.events) perform(event);
          dispatch(&Supervisor::on_published, published.error);
        },
        [this](StorageIdle) { std::exchange(plan_.on_outcome, nullptr)(outcome_.value()); },
        [this](Failed& failed) { dispatch(&Supervisor::fail, std::move(failed)); },
        [this](const OutputSettled& settled) {
          dispatch(&RootShutdown::on_output_settled, settled.end);
        },
        [this](StopAtom) { dispatch(&Supervisor::stop); },
        [this](AbortAtom) { dispatch(&Supervisor::abort); },
        [this](WakeAtom) { dispatch(&Supervisor::on_tick); },
        [this](TickAtom) {
          send_later(kTick, TickAtom::value);
          dispatch(&Supervisor::on_tick);
          if (!outcome_) plan_.tree.notify(sampler_.status_sample(now()));
        });
  }

  // Children stop in the reverse of the order in which they were started.
  void on_exit() override {
    handle_->close();
    storage_.join();
    if (!outcome_) outcome_ = Failed{FailureKind::kFatal, "the root supervisor was shut down"};
    router_.send_to_all(Quit{});
    links_.close();
    const bool graceful = std::holds_alternative<Succeeded>(*outcome_);
    if (node_) caf::anon_send(std::exchange(node_, nullptr), Shutdown{graceful});
    // Each callback is still set only if nothing else has taken over the job of calling it.
    if (plan_.on_processes_gone) plan_.on_processes_gone();
    if (plan_.on_executors_cancelled) plan_.on_executors_cancelled({});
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
      setup_.parent_fd = links_.listen_for_children();
      setup_.key_fd = plan_.key_fd;
    }
    setup_.shared_status_fd = shared_status_->file().get();
    setup_.log_fd = plan_.tree.log->file().get();
    node_ = spawn_node_supervisor(*this, setup_, shared_status_,
                                  std::exchange(plan_.on_processes_gone, nullptr));
    links_.attach(kOwnNode, node_);
    if (ClusterListener& cluster_listener = plan_.tree.cluster_listener; cluster_listener.socket) {
      links_.accept_on(std::move(*cluster_listener.socket), cluster_listener.keys,
                       std::bind_front(&RootActor::on_refused, this));
      send(this, MembershipTickAtom::value);
    }
    send_later(kTick, TickAtom::value);
    act();
  }

  // Each gives a state machine an event, and does what the machine then asks for.
  template <class Handler, class... Arguments>
  void dispatch(Handler RootShutdown::*handler, const Arguments&... arguments) {
    (shutdown_.*handler)(arguments...);
    for (const RootShutdown::Action& action : shutdown_.take_actions()) {
      std::visit([this](const auto& asked) { this->perform(asked); }, action);
    }
  }

  template <class Handler, class... Arguments>
  void dispatch(Handler Supervisor::*handler, Arguments&&... arguments) {
    (supervisor_.*handler)(std::forward<Arguments>(arguments)..., now());
    act();
  }

  void act() {
    for (RootAction& action : supervisor_.take_actions()) {
      if (!std::holds_alternative<WorkerCommand>(action)) send_commands();
      std::visit([&](auto& asked) { perform(std::move(asked)); }, action);
    }
    send_commands();
    if (outcome_) return;
    for (const Event& event : sampler_.take_due(now())) plan_.tree.notify(event);
  }

  /// To a node's own process, or to the node supervisor of the root's host.
  std::optional<ProcessId> link_of(std::optional<NodeId> node) const {
    if (node == kRootNode) return kOwnNode;
    return node ? membership_.link_of(*node) : std::nullopt;
  }

  void send_commands() {
    router_.send(std::exchange(commands_, {}), [&](ProcessId process) {
      const std::optional<ProcessId> link = link_of(supervisor_.pool().assignment(process).node);
      return link == kOwnNode ? process : link;
    });
  }

  void perform(WorkerCommand&& command) { commands_.push_back(std::move(command)); }

  void perform(action::Kill kill) {
    if (const auto link = link_of(kill.node)) links_.send(*link, NodeMessage(kill.what));
  }

  void perform(action::Dismiss&& dismiss) {
    membership_.dismiss(dismiss.node, dismiss.why);
    announce_ends([&](const Endpoint& endpoint) { return endpoint.node == dismiss.node; });
  }

  void perform(action::Wake wake) { send_later(wake.at - now(), WakeAtom::value); }

  void perform(const Event& event) {
    if (!plan_.on_outcome) return;
    plan_.tree.notify(event);
    sampler_.on_event(event);
  }

  void perform(Outcome&& outcome) {
    outcome_ = std::move(outcome);
    for (const Event& event : sampler_.take_last()) plan_.tree.notify(event);
    if (std::holds_alternative<Failed>(*outcome_) && plan_.tree.keep_replay_point) {
      plan_.tree.keep_replay_point(supervisor_.coordinator().replay_point());
    }
    perform(Event(event::Traffic{links_.traffic().messages, links_.traffic().bytes}));
    dispatch(&RootShutdown::on_outcome, *outcome_, !membership_.empty());
  }

  void perform(RootShutdown::ReportOutcome /*report*/) { storage_.report_when_idle(); }
  void perform(node::Dismissal dismissal) {
    if (dismissal.kind != node::Dismissal::Kind::kSucceeded && plan_.tree.leaves_nodes &&
        plan_.tree.leaves_nodes()) {
      dismissal = {node::Dismissal::Kind::kGivenUp, "the root has left the run"};
    }
    membership_.dismiss_all(dismissal);
    if (membership_.empty()) dispatch(&RootShutdown::on_nodes_gone);
  }
  void perform(RootShutdown::StartTimer timer) { send_later(timer.delay, QuitAtom::value); }
  void perform(RootShutdown::Exit /*exit*/) { quit(); }

  void perform(action::Spawn&& spawn) {
    const ProcessId process = spawn.what.process;
    if (own_processes()) {
      spawn.what.incarnation = incarnations_ = incarnations_.next();
      if (spawn.node == kRootNode) return router_.spawn(std::move(spawn.what));
      if (const auto link = link_of(spawn.node))
        links_.send(*link, NodeMessage(std::move(spawn.what)));
      return;
    }
    auto on_end = [handle = handle_, done = std::exchange(plan_.on_executors_cancelled, nullptr)](
                      WorkerExecutors executors, const std::optional<Failure>& failure) {
      handle->send(failure ? Failed{failure->kind, failure->cause} : Failed{FailureKind::kFatal});
      done(std::move(executors));
    };
    links_.attach(
        process, spawn_process_supervisor(
                     system(), {setup_, plan_.tree.services, plan_.tree.store.files, shared_status_,
                                plan_.tree.log, std::nullopt, Descriptor(),
                                caf::actor_cast<caf::actor>(this), std::move(on_end)}));
    router_.on_link(process);
    supervisor_.on_spawned(process, ::getpid(), now());
    dispatch(&Supervisor::on_connected, process);
  }

  void perform(action::Commit&& commit) { storage_.take(std::move(commit)); }
  void perform(action::Publish&& publish) { storage_.take(std::move(publish)); }
  void perform(action::Prune&& prune) { storage_.take(std::move(prune)); }

  void announce(const Directory& news) {
    router_.announce(news);
    membership_.send_to_all([&](ProcessId link) { links_.send(link, news); });
  }

  template <class Ended>
  void announce_ends(const Ended& ended) {
    Directory news = router_.directory();
    std::erase_if(news.endpoints,
                  [&](const Endpoint& one) { return one.port == 0 || !ended(one); });
    for (Endpoint& endpoint : news.endpoints) endpoint.port = 0;
    announce(news);
  }

  void on_linked(const Endpoint& endpoint) {
    if (endpoint.port != 0) announce({{endpoint}});
    dispatch(&Supervisor::on_connected, endpoint.process);
  }

  void on_ready(NodeId node, const node::Join& join, const node::Ready& ready) {
    links_.send(membership_.link_of(node).value(), router_.directory());
    dispatch(&Supervisor::on_node_joined, node, join.name, join.pid,
             Hardware{ready.devices, ready.cores});
  }

  void on_unfit(const node::Join& join, const std::string& problem) {
    dispatch(&Supervisor::on_node_refused, join, problem);
  }

  void on_refused(const HandshakeResult& result) {
    const std::string text = "a connection from " + result.host + " was refused: it has " +
                             (result.refusal == Refusal::kNoKey ? "no key" : "the wrong key");
    if (refusals_.size() < kMostRefusalWarnings && refusals_.insert(text).second) {
      perform(Event(event::Warning{text}));
    }
  }

  void on_closed(ProcessId link) {
    links_.forget(link);
    membership_.on_closed(link);
    if (membership_.empty()) dispatch(&RootShutdown::on_nodes_gone);
  }

  void on_envelope(Envelope envelope) {
    if (const auto* statuses = std::get_if<WorkerStatuses>(&envelope)) {
      return dispatch(&Supervisor::on_statuses, statuses->list);
    }
    const std::optional<ProcessId> link = links_.sender();
    if (!link) return;
    if (auto* message = std::get_if<NodeMessage>(&envelope)) return on_message(*link, *message);
    auto& failed = std::get<AttemptFailed>(envelope);
    if (is_worker_process(*link)) return links_.send(kOwnNode, std::move(failed));
    dispatch(&Supervisor::on_worker_failed, failed.address, failed.failure, failed.output);
  }

  void on_message(ProcessId link, NodeMessage& message) {
    membership_.on_heard(link);
    if (auto* join = std::get_if<node::Join>(&message))
      return membership_.on_join(link, std::move(*join));
    if (const auto* ready = std::get_if<node::Ready>(&message))
      return membership_.on_ready(link, *ready);
    const std::optional<NodeId> node = link <= kOwnNode ? kRootNode : membership_.node_at(link);
    if (!node) return;
    const Overloaded visitor{
        [&](const node::Spawned& spawned) {
          dispatch(&Supervisor::on_spawned, spawned.process, spawned.pid);
        },
        [&](const node::Linked& linked) { on_linked(linked.endpoint); },
        [&](const node::Exited& exited) {
          if (node == kRootNode) router_.on_exited(exited.process);
          announce_ends(
              [&](const Endpoint& endpoint) { return endpoint.process == exited.process; });
          dispatch(&Supervisor::on_exited, exited.process, exited.failure, exited.output);
        },
        [&](const node::Unreachable& dial) {
          dispatch(&Supervisor::on_unreachable, dial.from.node, dial.to.node);
        },
        [&](node::Leaving) { dispatch(&Supervisor::on_node_leaving, *node); },
        [](node::Beat) {},
        [&](const node::Health& health) { sampler_.on_health(health, now()); },
        [](const auto&) { invariant(false, "the root receives only known messages"); },
    };
    std::visit(visitor, std::as_const(message));
  }

  RootPlan plan_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  ProcessSetup setup_;
  std::shared_ptr<SharedStatus> shared_status_;
  Supervisor supervisor_;
  StatusSampler sampler_;
  Links links_;
  ProcessRouter router_;
  NodeMembership membership_;
  std::vector<WorkerCommand> commands_;  ///< Those that will leave together.
  std::set<std::string> refusals_;
  caf::actor node_;
  Incarnation incarnations_;
  std::optional<Outcome> outcome_;
  RootShutdown shutdown_;
  std::shared_ptr<ActorHandle> handle_ = std::make_shared<ActorHandle>();
  RootStorage storage_{plan_.tree, handle_};
};

}  // namespace

caf::actor spawn_root_supervisor(caf::actor_system& system, RootPlan plan) {
  return system.spawn<RootActor>(std::move(plan));
}

}  // namespace understudy::engine
