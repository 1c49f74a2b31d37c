#include "supervision/root_actor.hpp"

#include <unistd.h>

#include <chrono>
#include <system_error>
#include <utility>

#include "actors/task_thread.hpp"
#include "messages/invariant.hpp"
#include "messages/links.hpp"
#include "messages/overloaded.hpp"
#include "persistence/checkpoint.hpp"
#include "supervision/node_actor.hpp"
#include "supervision/supervisor.hpp"

namespace understudy::engine {

/// The answer to `action::Commit`.
struct Committed {
  std::string error;
};

/// The answer to `action::Publish`.
struct SnapshotStored {
  std::vector<Event> events;
  std::string error;
};

}  // namespace understudy::engine

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::SnapshotStored)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Committed)

namespace understudy::engine {
namespace {

using TickAtom = caf::atom_constant<caf::atom("tick")>;
using WakeAtom = caf::atom_constant<caf::atom("wake")>;

constexpr Seconds kTick{0.25};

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
        placement_(plan_.tree.options),
        board_(std::make_shared<Board>(Board::Shape{
            plan_.tree.options.workers, static_cast<std::uint32_t>(plan_.tree.drills.size())})),
        supervisor_(coordinator_plan(plan_.tree), plan_.tree.store.run.value),
        links_(this, {kRootProcess}, Seconds::max(),
               {[this](ProcessId process) { on_link(process); },
                [this](Envelope envelope) { on_envelope(std::move(envelope)); }}) {}

  caf::behavior make_behavior() override {
    postbox_->open(caf::actor_cast<caf::actor>(this));
    // CAF does not catch what this function throws, so the work begins with a message.
    send(this, caf::open_atom::value);
    return links_.handlers().or_else(
        [this](caf::open_atom) { begin(); },
        [this](node::Spawned spawned) {
          tell([&] { supervisor_.on_spawned(spawned.process, spawned.pid, now()); });
        },
        [this](node::Exited& exited) { on_exited(std::move(exited)); },
        [this](const node::Inquest& inquest) {
          const AttemptFailed& failed = inquest.failed;
          tell([&] {
            supervisor_.on_worker_failed(failed.address, failed.failure, inquest.output, now());
          });
        },
        [this](const Committed& committed) {
          tell([&] { supervisor_.on_committed(committed.error, now()); });
        },
        [this](const SnapshotStored& published) {
          for (const Event& event : published.events) perform(event);
          tell([&] { supervisor_.on_published(published.error, now()); });
        },
        [this](Failed& failed) { tell([&] { supervisor_.fail(std::move(failed), now()); }); },
        [this](StopAtom) { tell([&] { supervisor_.stop(now()); }); },
        [this](WakeAtom) { tell([&] { supervisor_.on_tick(now()); }); },
        [this](TickAtom) {
          send_later(kTick, TickAtom::value);
          tell([&] { supervisor_.on_tick(now()); });
        });
  }

  // Children stop in the reverse of the order in which they were started.
  void on_exit() override {
    postbox_->close();
    storage_.join();
    if (!outcome_) outcome_ = Failed{FailureKind::kFatal, "the root supervisor was shut down"};
    for (ProcessId process; process.value < placement_.processes(); process = process.next()) {
      links_.send(process, Quit{});
    }
    links_.close();
    const bool graceful = std::holds_alternative<Succeeded>(*outcome_);
    if (node_) caf::anon_send(std::exchange(node_, nullptr), node::Shutdown{graceful});
    // Each of these was handed on if the child that answers for it was started.
    if (plan_.on_processes_gone) plan_.on_processes_gone();
    if (plan_.on_crews_cancelled) plan_.on_crews_cancelled({});
    plan_.on_outcome(std::move(*outcome_));
  }

 private:
  Seconds now() const { return std::chrono::steady_clock::now() - began_; }
  bool own_processes() const { return plan_.tree.options.processes > 0; }

  void on_breakdown(const std::string& cause) override {
    outcome_ = Failed{FailureKind::kFatal, cause};
  }

  void begin() {
    const TreePlan& tree = plan_.tree;
    setup_ = {.root_pid = ::getpid(),
              .root_port = own_processes() ? links_.listen().port : std::uint16_t{0},
              .key_fd = plan_.key_fd,
              .board_fd = board_->file().get(),
              .options = tree.options,
              .run = tree.store.run,
              .run_folder = tree.store.folder,
              .drills = tree.drills,
              .job_description = tree.job_description};
    node_ = spawn_node_supervisor(*this, setup_, board_,
                                  std::exchange(plan_.on_processes_gone, nullptr));
    send_later(kTick, TickAtom::value);
    tell([] {});
  }

  /// Gives the supervisor an event, and does what it then asks for.
  template <class Call>
  void tell(Call call) {
    call();
    for (RootAction& action : supervisor_.take_actions()) {
      std::visit([&](auto& asked) { perform(std::move(asked)); }, action);
    }
  }

  void perform(Order&& order) {
    const ProcessId process = placement_.process_of(order.to.worker);
    links_.send(process, std::move(order));
  }
  void perform(action::Kill kill) { send(node_, kill); }
  void perform(action::Wake wake) { send_later(wake.at - now(), WakeAtom::value); }
  void perform(const Event& event) const { plan_.tree.notify(event); }

  void perform(Outcome&& outcome) {
    outcome_ = std::move(outcome);
    quit();
  }

  void perform(action::Spawn&& spawn) {
    if (own_processes()) {
      incarnations_ = incarnations_.next();
      links_.expect({spawn.process, incarnations_});
      send(node_, node::Spawn{spawn.process, incarnations_, std::move(spawn.devices)});
      return;
    }
    auto on_end = [postbox = postbox_, done = std::exchange(plan_.on_crews_cancelled, nullptr)](
                      Crews crews, const std::string& error) {
      postbox->send(Failed{FailureKind::kFatal, error});
      done(std::move(crews));
    };
    links_.attach(spawn.process,
                  spawn_process_supervisor(
                      system(), {setup_, plan_.tree.services, plan_.tree.store.files, board_,
                                 caf::actor_cast<caf::actor>(this), std::move(on_end)}));
    tell([&] {
      supervisor_.on_spawned(spawn.process, ::getpid(), now());
      supervisor_.on_connected(spawn.process, now());
    });
  }

  void perform(action::Commit&& commit) {
    storage_.post([this, commit = std::move(commit)] {
      Committed committed;
      try {
        plan_.tree.commit(commit.checkpoints);
      } catch (const std::system_error& error) {
        committed.error = error.what();
      } catch (const std::exception& error) {
        committed.error = error.what();
        postbox_->send(Failed{FailureKind::kFatal, error.what()});
      }
      postbox_->send(std::move(committed));
    });
  }

  void perform(action::Publish&& publish) {
    storage_.post([this, publish = std::move(publish)] {
      SnapshotStored published;
      try {
        published.events = plan_.tree.publish(publish.snapshot);
      } catch (const std::exception& error) {
        published.error = error.what();
      }
      postbox_->send(std::move(published));
    });
  }

  void perform(action::Prune&& prune) {
    storage_.post([this, prune = std::move(prune)] {
      prune_checkpoints(plan_.tree.store, prune.kept, prune.epoch, prune.round);
    });
  }

  void on_link(ProcessId process) {
    send_directory();
    tell([&] { supervisor_.on_connected(process, now()); });
  }

  void on_exited(node::Exited exited) {
    links_.forget(exited.process);
    send_directory();
    tell([&] {
      supervisor_.on_exited(exited.process, std::move(exited.failure), exited.output, now());
    });
  }

  void send_directory() {
    const Directory directory = links_.directory();
    for (const Endpoint& endpoint : directory.endpoints) links_.send(endpoint.process, directory);
  }

  void on_envelope(Envelope envelope) {
    std::visit(Overloaded{
                   [&](Report& report) { tell([&] { supervisor_.on_report(report, now()); }); },
                   [&](AttemptFailed& failed) { send(node_, node::Inquest{std::move(failed)}); },
                   [](auto&) { invariant(false, "the root is sent only what it can take"); },
               },
               envelope);
  }

  RootPlan plan_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  Placement placement_;
  std::shared_ptr<Board> board_;
  Supervisor supervisor_;
  Links links_;
  ProcessSetup setup_;
  caf::actor node_;
  Incarnation incarnations_;
  std::optional<Outcome> outcome_;
  std::shared_ptr<Postbox> postbox_ = std::make_shared<Postbox>();
  TaskThread storage_;
};

}  // namespace

caf::actor spawn_root_supervisor(caf::actor_system& system, RootPlan plan) {
  return system.spawn<RootActor>(std::move(plan));
}

}  // namespace understudy::engine
