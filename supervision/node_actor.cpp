#include "supervision/node_actor.hpp"

#include <map>
#include <optional>
#include <system_error>
#include <utility>

#include "supervision/child_process.hpp"
#include "supervision/watchdog.hpp"

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::ProcessId)

namespace understudy::engine {
namespace {

using TickAtom = caf::atom_constant<caf::atom("tick")>;

constexpr Seconds kTimeToQuit{2};

class NodeActor final : public Supervised {
 public:
  NodeActor(caf::actor_config& config, caf::actor root, ProcessSetup setup,
            std::shared_ptr<Board> board, std::function<void()> on_end)
      : Supervised(config),
        root_(std::move(root)),
        setup_(std::move(setup)),
        board_(std::move(board)),
        on_end_(std::move(on_end)),
        watchdog_(setup_.options, *board_) {
    if (setup_.options.processes == 0) watchdog_.watch(ProcessId(0));
  }

  caf::behavior make_behavior() override {
    postbox_->open(caf::actor_cast<caf::actor>(this));
    send_later(watchdog_tick(setup_.options), TickAtom::value);
    return {
        [this](const node::Spawn& spawn) { start(spawn); },
        [this](action::Kill kill) {
          if (children_.contains(kill.process)) children_.at(kill.process).process->kill();
        },
        [this](ProcessId ended) { reap(ended); },
        [this](node::Inquest& inquest) { complete(std::move(inquest)); },
        [this](TickAtom) { tick(); },
        [this](node::Shutdown shutdown) {
          if (!shutdown.graceful || children_.empty() || shutting_down_) quit();
          shutting_down_ = true;
          send_later(kTimeToQuit, node::Shutdown{});
        },
    };
  }

  void on_exit() override {
    postbox_->close();
    for (const auto& [id, child] : children_) child.process->kill();
    children_.clear();
    root_ = nullptr;
    std::exchange(on_end_, nullptr)();
  }

 private:
  struct Child {
    std::unique_ptr<ChildProcess> process;
    std::optional<Failure> killed_for;
  };

  void on_breakdown(const std::string& cause) override {
    send(root_, Failed{FailureKind::kFatal, "the node supervisor failed: " + cause});
  }

  void start(const node::Spawn& spawn) {
    ProcessSetup setup = setup_;
    setup.process = spawn.process;
    setup.incarnation = spawn.incarnation;
    setup.options.devices = spawn.devices;
    watchdog_.watch(spawn.process);
    try {
      auto child = std::make_unique<ChildProcess>(
          std::move(setup), [postbox = postbox_, id = spawn.process] { postbox->send(id); });
      send(root_, node::Spawned{spawn.process, child->pid()});
      children_[spawn.process] = {std::move(child)};
    } catch (const std::system_error& error) {
      send(root_, node::Exited{spawn.process, {FailureKind::kTransient, error.what()}});
    }
  }

  void reap(ProcessId id) {
    const Child child = std::move(children_.extract(id).mapped());
    const Failure end = child.process->reap();
    send(root_, node::Exited{id, child.killed_for.value_or(end), child.process->output()});
    if (shutting_down_ && children_.empty()) quit();
  }

  void complete(node::Inquest inquest) {
    const ProcessId id = Placement(setup_.options).process_of(inquest.failed.address.worker);
    if (children_.contains(id)) inquest.output = children_.at(id).process->output();
    send(root_, std::move(inquest));
  }

  void tick() {
    send_later(watchdog_tick(setup_.options), TickAtom::value);
    for (auto& [id, child] : children_) {
      if (child.killed_for) continue;
      child.killed_for = watchdog_.tick(id);
      if (child.killed_for) child.process->kill();
    }
    if (setup_.options.processes != 0) return;
    if (const std::optional<Failure> hung = watchdog_.tick(ProcessId(0))) {
      send(root_, Failed{hung->kind, "worker " + std::to_string(hung->culprit->value) + " failed " +
                                         describe(hung->place) + ": " + hung->cause +
                                         ". With --processes 0 it cannot be restarted."});
    }
  }

  caf::actor root_;
  ProcessSetup setup_;
  std::shared_ptr<Board> board_;
  std::function<void()> on_end_;
  Watchdog watchdog_;
  std::shared_ptr<Postbox> postbox_ = std::make_shared<Postbox>();
  std::map<ProcessId, Child> children_;
  bool shutting_down_ = false;
};

}  // namespace

caf::actor spawn_node_supervisor(caf::event_based_actor& root, ProcessSetup setup,
                                 std::shared_ptr<Board> board, std::function<void()> on_end) {
  return root.spawn<NodeActor>(caf::actor_cast<caf::actor>(&root), std::move(setup),
                               std::move(board), std::move(on_end));
}

}  // namespace understudy::engine
