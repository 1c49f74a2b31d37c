#include "supervision/tree/node_session.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <caf/logger.hpp>

#include <future>
#include <utility>

#include "actors/runtime/host_log.hpp"
#include "base/deadline.hpp"
#include "base/invariant.hpp"
#include "base/overloaded.hpp"
#include "base/random_number.hpp"
#include "base/task_thread.hpp"
#include "persistence/segment_files.hpp"
#include "supervision/process/watchdog.hpp"
#include "supervision/tree/node_actor.hpp"
#include "supervision/tree/process_router.hpp"

namespace understudy::engine {

/// The answer of the thread that checks this host's view of the run's files.
struct HostPrepared {
  ProcessSetup setup;
  std::string key;
  node::Ready ready;
  std::shared_ptr<HostLog> log;
};

}  // namespace understudy::engine

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::HostPrepared)

namespace understudy::engine {
namespace {

ProcessId random_node_process_id() {
  const std::uint32_t first = kOwnNode.value + 1;
  return ProcessId(first +
                   static_cast<std::uint32_t>(random_number() % (kRootProcess.value - first)));
}

class NodeAgent final : public Supervised {
 public:
  using Kind = node::Dismissal::Kind;
  /// It keeps the memory of the logs, which must outlive the processes.
  using LogListener = std::function<void(std::shared_ptr<HostLog>, const ProcessSetup&)>;

  NodeAgent(caf::actor_config& config, NodePlan plan, std::function<void(node::Dismissal)> on_end,
            std::function<void()> on_processes_gone, LogListener on_log)
      : Supervised(config),
        plan_(std::move(plan)),
        on_end_(std::move(on_end)),
        on_processes_gone_(std::move(on_processes_gone)),
        on_log_(std::move(on_log)),
        links_(
            this, {random_node_process_id()}, setup_.options.heartbeat_timeout,
            {[this](ProcessId link) { on_link(link); },
             [this](Envelope envelope) { on_envelope(std::move(envelope)); },
             [this](ProcessId) { end(Kind::kGivenUp, "its connection to the root has ended"); }}) {}

  caf::behavior make_behavior() override {
    handle_->open(caf::actor_cast<caf::actor>(this));
    send(this, caf::open_atom::value);
    send(this, TickAtom::value);
    return links_.handlers().or_else(
        [this](caf::open_atom) { links_.join(plan_.root); }, [this](TickAtom) { tick(); },
        [this](caf::flush_atom) {
          flush_due_ = false;
          send_held_statuses();
        },
        [this](const Failed& failed) { end(Kind::kFailed, failed.message); },
        [this](HostPrepared& prepared) { on_prepared(std::move(prepared)); },
        [this](StopAtom) {
          node_ ? tell_root(node::Leaving{}) : end(Kind::kStopped, "it was told to stop");
        },
        [this](AbortAtom) { end(Kind::kStopped, "it was told to stop"); });
  }

  void on_exit() override {
    const bool graceful = dismissal_.kind == Kind::kSucceeded;
    if (router_) router_->send_to_all(Quit{});
    links_.close();
    handle_->close();
    preparer_.join();
    node_ ? caf::anon_send(std::exchange(node_, nullptr), Shutdown{graceful})
          : on_processes_gone_();
    on_end_(dismissal_);
  }

 private:
  void on_breakdown(const std::string& cause) override { dismissal_ = {Kind::kFailed, cause}; }

  void end(Kind kind, std::string reason) {
    dismissal_ = {kind, std::move(reason)};
    quit();
  }

  void tell_root(NodeMessage message) {
    if (!std::holds_alternative<node::Beat>(message)) send_held_statuses();
    links_.send(kRootProcess, std::move(message));
  }

  // No worker waits for an answer to its progress, so the root gets a node's in one message.
  void relay(std::vector<WorkerStatus> statuses) {
    constexpr Seconds kLongestHold{0.1};
    const bool urgent = std::ranges::any_of(statuses, [](const WorkerStatus& status) {
      return !std::holds_alternative<Progress>(status.body);
    });
    std::ranges::move(statuses, std::back_inserter(held_statuses_));
    if (urgent) return send_held_statuses();
    if (!std::exchange(flush_due_, true)) send_later(kLongestHold, caf::flush_atom::value);
  }

  void send_held_statuses() {
    if (held_statuses_.empty()) return;
    links_.send(kRootProcess, WorkerStatuses{std::exchange(held_statuses_, {})});
  }

  void tick() {
    send_later(watchdog_tick(setup_.options), TickAtom::value);
    tell_root(node::Beat{});
    silent_ += watchdog_tick(setup_.options);
    if (!is_overdue(silent_, setup_.options)) return;
    end(Kind::kGivenUp, fmt::format("no heartbeat from the root for {} s",
                                    setup_.options.heartbeat_timeout.count()));
  }

  void on_link(ProcessId link) {
    if (link == kRootProcess) {
      return tell_root(node::Join{plan_.build, host_name(), ::getpid(), plan_.launched});
    }
    Endpoint endpoint = router_->on_link(link);
    tell_root(node::Linked{std::move(endpoint)});
  }

  void begin(const node::Welcome& welcome) {
    setup_ = decode_setup(std::as_bytes(std::span(welcome.setup)));
    preparer_.post([this, prepared = HostPrepared{setup_, welcome.key}]() mutable {
      prepared.ready = plan_.prepare(prepared.setup, prepared.key);
      try {
        prepared.log = std::make_shared<HostLog>(prepared.setup.options.workers,
                                                 HostLog::Reach::kOtherProcesses);
        on_log_(prepared.log, prepared.setup);
      } catch (const std::exception& error) {
        prepared.ready.error = Error{error.what()};
      }
      handle_->send(std::move(prepared));
    });
  }

  void on_prepared(HostPrepared prepared) {
    setup_ = std::move(prepared.setup);
    if (!prepared.ready.error) start_node_supervisor(prepared.key, prepared.log);
    tell_root(std::move(prepared.ready));
  }

  void start_node_supervisor(const std::string& key, const std::shared_ptr<HostLog>& log) {
    const Descriptor& socket = plan_.root->socket();
    // The other nodes reach this one where the root does. If that is on loopback, this is the
    // root's own host, and is reached like it.
    setup_.root_host = far_end(socket).host;
    const std::string near = near_end(socket).host;
    if (!is_loopback(near) || !is_wildcard(setup_.listen_host)) setup_.listen_host = near;

    key_ = memory_file("understudy-key", key);
    const auto shared_status = std::make_shared<SharedStatus>(shared_status_shape(setup_));
    links_.add_heartbeats(*plan_.root, Key(key), setup_.options.heartbeat_timeout);
    setup_.parent = {.process = links_.self().process, .node = setup_.node};
    setup_.parent_fd = links_.listen_for_children();
    setup_.parent_pid = ::getpid();
    setup_.key_fd = key_.get();
    setup_.shared_status_fd = shared_status->file().get();
    setup_.log_fd = log->file().get();
    router_.emplace(links_, setup_.options);
    node_ = spawn_node_supervisor(*this, setup_, shared_status, on_processes_gone_);
    links_.attach(kOwnNode, node_);
  }

  void on_envelope(Envelope envelope) {
    const std::optional<ProcessId> from = links_.sender();
    if (from == kRootProcess) silent_ = Seconds(0);
    const Overloaded handle{
        [&](WorkerCommands& commands) {
          router_->send(std::move(commands.list), [](ProcessId process) { return process; });
        },
        [&](WorkerStatuses& statuses) { relay(std::move(statuses.list)); },
        [&](AttemptFailed& failed) {
          send_held_statuses();
          links_.send(from == kOwnNode ? kRootProcess : kOwnNode, std::move(failed));
        },
        [&](Directory& news) { router_->announce(news); },
        [&](NodeMessage& message) { on_message(std::move(message)); },
        [](auto&) { invariant(false, "a node receives only known messages"); },
    };
    std::visit(handle, envelope);
  }

  void on_message(NodeMessage message) {
    const Overloaded handle{
        [&](node::Welcome& welcome) { begin(welcome); },
        [&](node::Spawn& spawn) { router_->spawn(std::move(spawn)); },
        [&](node::Kill) { links_.send(kOwnNode, std::move(message)); },
        [&](node::Dismissal& dismissal) { end(dismissal.kind, std::move(dismissal.reason)); },
        [&](node::Beat) {},
        [&](node::Exited& exited) {
          router_->on_exited(exited.process);
          tell_root(std::move(message));
        },
        [&](auto& /*for_the_root*/) { tell_root(std::move(message)); },
    };
    std::visit(handle, message);
  }

  NodePlan plan_;
  std::function<void(node::Dismissal)> on_end_;
  std::function<void()> on_processes_gone_;
  LogListener on_log_;
  ProcessSetup setup_;
  Links links_;
  std::vector<WorkerStatus> held_statuses_;
  bool flush_due_ = false;
  std::optional<ProcessRouter> router_;
  Descriptor key_;
  caf::actor node_;
  Seconds silent_{0};
  node::Dismissal dismissal_{Kind::kFailed, "the node was shut down"};
  std::shared_ptr<ActorHandle> handle_ = std::make_shared<ActorHandle>();
  TaskThread preparer_;  ///< It waits for the shared file system, so that this actor never does.
};

}  // namespace

class NodeSession::Implementation {
 public:
  explicit Implementation(NodePlan plan) : root_(plan.root) {
    std::future<node::Dismissal> dismissal;
    agent_ = (*system_)->spawn<NodeAgent>(
        std::move(plan), fulfilling(dismissal), fulfilling(processes_gone_),
        [this](std::shared_ptr<HostLog> log, const ProcessSetup& setup) {
          log_ = std::move(log);
          if (setup.options.recovery.mode != RecoveryMode::kConfined) return;
          log_store_ = {&real_file_system(), setup.run_folder, setup.run, setup.log_folder};
        });
    dismissal_ = dismissal.share();
    caf::logger::set_current_actor_system(nullptr);
  }
  Implementation(const Implementation&) = delete;
  Implementation& operator=(const Implementation&) = delete;

  ~Implementation() {
    abort();
    dismissal_.wait();
    processes_gone_.wait();
    agent_ = nullptr;
    root_->shut_down();
    run_with_deadline(kTimeToShutDown, [system = std::move(system_)] {});
  }

  void stop() { caf::anon_send(agent_, StopAtom::value); }
  void abort() { caf::anon_send(agent_, AbortAtom::value); }
  node::Dismissal wait() { return dismissal_.get(); }

  void save_logs() {
    processes_gone_.wait();
    if (!log_store_) return;
    SegmentFiles files(*log_store_);
    log_->save_to(files);
  }

 private:
  std::shared_ptr<Session> root_;
  std::shared_ptr<HostLog> log_;
  std::optional<RunStore> log_store_;  ///< If the run keeps logs.
  std::shared_ptr<ActorSystem> system_ =
      std::make_shared<ActorSystem>(ActorSystem::Reach::kOtherProcesses);
  caf::actor agent_;
  std::shared_future<node::Dismissal> dismissal_;
  std::future<void> processes_gone_;
};

NodeSession::NodeSession(NodePlan plan)
    : implementation_(std::make_unique<Implementation>(std::move(plan))) {}
NodeSession::~NodeSession() = default;
void NodeSession::stop() { implementation_->stop(); }
void NodeSession::abort() { implementation_->abort(); }
void NodeSession::save_logs() { implementation_->save_logs(); }
node::Dismissal NodeSession::wait() { return implementation_->wait(); }

}  // namespace understudy::engine
