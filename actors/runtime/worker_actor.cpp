#include "actors/runtime/worker_actor.hpp"

#include <algorithm>

#include "actors/protocol/status_repeater.hpp"
#include "base/seconds.hpp"

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(std::vector<understudy::engine::WorkerExecutor::Message>)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Failure)

namespace understudy::engine {
namespace {

// Reports take processor time from the workers. They are frequent only while the attempt is young,
// and rarer in a run of many workers.
constexpr Seconds kShortestReportGap{0.01};
constexpr Seconds kLongestReportGap{0.1};
constexpr double kAgePerReportGap = 8;
constexpr double kWorkersAtFullRate = 64;

class WorkerActor final : public Supervised {
 public:
  WorkerActor(caf::actor_config& config, caf::actor supervisor,
              std::shared_ptr<WorkerExecutor> executor, std::uint32_t workers)
      : Supervised(config),
        supervisor_(std::move(supervisor)),
        self_(executor->address()),
        executor_(std::move(executor)),
        workers_(workers),
        handle_(std::make_shared<ActorHandle>()) {}

  caf::behavior make_behavior() override {
    using Messages = std::vector<WorkerExecutor::Message>;
    handle_->open(caf::actor_cast<caf::actor>(this));
    executor_->begin({[handle = handle_](Messages messages) { handle->send(std::move(messages)); },
                      [handle = handle_](Failure failure) { handle->send(std::move(failure)); }});
    schedule_report();
    return {
        [this](WorkerCommand& command) { executor_->on_command(std::move(command)); },
        [this](PeerMessage& message) { executor_->on_peer_message(std::move(message)); },
        [this](LinkRestored& link) {
          if (!link.peers.empty()) return executor_->on_peer_links(std::move(link.peers));
          for (const auto& [kind, status] : repeater_.statuses())
            send(supervisor_, Outbound{status});
        },
        [this](Messages& messages) {
          for (WorkerExecutor::Message& message : messages) {
            std::visit([this](auto& body) { forward(std::move(body)); }, message);
          }
        },
        [this](TickAtom) {
          if (std::optional<Progress> progress = executor_->sample_progress()) {
            forward(WorkerStatus{self_, std::move(*progress)});
          }
          schedule_report();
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
    executor_.reset();
    supervisor_ = nullptr;
  }

 private:
  void on_breakdown(const std::string& cause) override {
    Failure failure{.kind = kind_of_breakdown(), .cause = cause, .culprit = self_.worker};
    if (failure.kind == FailureKind::kFatal) failure.kind = FailureKind::kException;
    send(supervisor_, Outbound{AttemptFailed{self_, failure}});
  }

  void schedule_report() {
    const Seconds gap = std::clamp(Seconds(age_.seconds() / kAgePerReportGap), kShortestReportGap,
                                   kLongestReportGap);
    send_later(gap * std::max(1.0, workers_ / kWorkersAtFullRate), TickAtom::value);
  }

  void forward(PeerMessage&& message) { send(supervisor_, Outbound{std::move(message)}); }

  void forward(WorkerStatus&& status) {
    repeater_.remember(status);
    send(supervisor_, Outbound{std::move(status)});
  }

  caf::actor supervisor_;
  Address self_;
  std::shared_ptr<WorkerExecutor> executor_;
  std::uint32_t workers_;
  std::shared_ptr<ActorHandle> handle_;
  StatusRepeater repeater_;
  Stopwatch age_;
};

}  // namespace

caf::actor spawn_worker(caf::event_based_actor& supervisor,
                        std::shared_ptr<WorkerExecutor> executor, std::uint32_t workers) {
  return supervisor.spawn<WorkerActor>(caf::actor_cast<caf::actor>(&supervisor),
                                       std::move(executor), workers);
}

}  // namespace understudy::engine
