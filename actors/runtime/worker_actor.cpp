#include "actors/runtime/worker_actor.hpp"

#include <utility>

#include "actors/runtime/task_context.hpp"
#include "base/overloaded.hpp"

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::WorkerExecutor::Answer)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Failure)

namespace understudy::engine {
namespace {

class WorkerActor final : public Supervised {
 public:
  WorkerActor(caf::actor_config& config, caf::actor supervisor, const WorkerCommand& start,
              WorkerOptions options, std::shared_ptr<WorkerExecutor> executor)
      : Supervised(config),
        supervisor_(std::move(supervisor)),
        self_(start.to),
        executor_(std::move(executor)),
        protocol_(std::in_place, start, options),
        handle_(std::make_shared<ActorHandle>()) {}

  caf::behavior make_behavior() override {
    handle_->open(caf::actor_cast<caf::actor>(this));
    executor_->begin(
        {[handle = handle_](WorkerExecutor::Answer answer) { handle->send(std::move(answer)); },
         [handle = handle_](Failure failure) { handle->send(std::move(failure)); }});
    act();
    return {
        [this](const WorkerCommand& command) {
          const auto* release = std::get_if<Release>(&command.body);
          if (release != nullptr && !released_ && release->header.round > arrived_)
            released_.emplace();
          protocol_->on_command(command);
          act();
        },
        [this](PeerMessage& peer_message) {
          protocol_->on_peer_message(std::move(peer_message));
          act();
        },
        [this](const LinkRestored& link) {
          if (link.peers.empty()) protocol_->on_coordinator_link();
          for (WorkerId peer : link.peers) protocol_->on_peer_link(peer);
          act();
        },
        [this](WorkerExecutor::Answer& answer) {
          answer(*protocol_);
          act();
        },
        [this](const Failure& failure) {
          send(supervisor_, Outbound{AttemptFailed{self_, failure}});
          quit(caf::sec::runtime_error);
        },
    };
  }

  void on_exit() override {
    executor_->cancel();
    handle_->close();
    protocol_.reset();
    executor_.reset();
    supervisor_ = nullptr;
  }

 private:
  void on_breakdown(const std::string& cause) override {
    Failure failure{.kind = kind_of_breakdown(), .cause = cause, .culprit = self_.worker};
    if (failure.kind == FailureKind::kFatal) failure.kind = FailureKind::kException;
    send(supervisor_, Outbound{AttemptFailed{self_, failure}});
  }

  void add_time(Arrival& arrival) {
    if (arrival.round > arrived_) {
      busy_seconds_ += std::exchange(released_, std::nullopt).value_or(Stopwatch()).seconds();
      arrived_ = arrival.round;
    }
    arrival.summary.stats.busy_seconds = busy_seconds_;
  }

  void act() {
    // A job gets its mailbox before the log does, and may crash at once.
    const BeingLogged handing_out;
    for (WorkerAction& action : protocol_->take_actions()) {
      std::visit(Overloaded{
                     [&](PeerMessage& peer_message) {
                       send(supervisor_, Outbound{std::move(peer_message)});
                     },
                     [&](WorkerStatus& status) {
                       auto* arrival = std::get_if<Arrival>(&status.body);
                       if (arrival != nullptr) add_time(*arrival);
                       send(supervisor_, Outbound{std::move(status)});
                       if (arrival != nullptr) executor_->on_arrived();
                     },
                     [&](auto& task) { executor_->take(std::move(task)); },
                 },
                 action);
    }
  }

  caf::actor supervisor_;
  Address self_;
  std::shared_ptr<WorkerExecutor> executor_;
  std::optional<WorkerProtocol> protocol_;
  std::shared_ptr<ActorHandle> handle_;
  std::optional<Stopwatch> released_{std::in_place};  ///< Nothing while it waits in the barrier.
  std::optional<Round> arrived_;
  double busy_seconds_ = 0;
};

}  // namespace

caf::actor spawn_worker(caf::event_based_actor& supervisor, const WorkerCommand& start,
                        WorkerOptions options, std::shared_ptr<WorkerExecutor> executor) {
  return supervisor.spawn<WorkerActor>(caf::actor_cast<caf::actor>(&supervisor), start, options,
                                       std::move(executor));
}

}  // namespace understudy::engine
