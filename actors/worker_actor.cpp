#include "actors/worker_actor.hpp"

#include <utility>

#include "actors/blame.hpp"
#include "messages/overloaded.hpp"

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Crew::Answer)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Failure)

namespace understudy::engine {
namespace {

class WorkerActor final : public Supervised {
 public:
  WorkerActor(caf::actor_config& config, caf::actor supervisor, const Order& start,
              WorkerOptions options, std::shared_ptr<Crew> crew)
      : Supervised(config),
        supervisor_(std::move(supervisor)),
        self_(start.to),
        crew_(std::move(crew)),
        protocol_(std::in_place, start, options),
        postbox_(std::make_shared<Postbox>()) {}

  caf::behavior make_behavior() override {
    postbox_->open(caf::actor_cast<caf::actor>(this));
    crew_->begin({[postbox = postbox_](Crew::Answer answer) { postbox->send(std::move(answer)); },
                  [postbox = postbox_](Failure failure) { postbox->send(std::move(failure)); }});
    act();
    return {
        [this](const Order& order) {
          const auto* release = std::get_if<Release>(&order.body);
          if (release != nullptr && !released_ && release->cue.round > arrived_)
            released_.emplace();
          protocol_->on_order(order);
          act();
        },
        [this](Letter& letter) {
          protocol_->on_letter(std::move(letter));
          act();
        },
        [this](const LinkRestored& link) {
          if (link.peers.empty()) protocol_->on_coordinator_link();
          for (WorkerId peer : link.peers) protocol_->on_peer_link(peer);
          act();
        },
        [this](Crew::Answer& answer) {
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
    crew_->cancel();
    postbox_->close();
    protocol_.reset();
    crew_.reset();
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
    arrival.summary.figures.busy_seconds = busy_seconds_;
  }

  void act() {
    // A job gets its mailbox before the log does, and may crash at once.
    const BeingLogged handing_out;
    for (WorkerAction& action : protocol_->take_actions()) {
      std::visit(Overloaded{
                     [&](Letter& letter) { send(supervisor_, Outbound{std::move(letter)}); },
                     [&](Report& report) {
                       auto* arrival = std::get_if<Arrival>(&report.body);
                       if (arrival != nullptr) add_time(*arrival);
                       send(supervisor_, Outbound{std::move(report)});
                       if (arrival != nullptr) crew_->on_arrived();
                     },
                     [&](auto& task) { crew_->take(std::move(task)); },
                 },
                 action);
    }
  }

  caf::actor supervisor_;
  Address self_;
  std::shared_ptr<Crew> crew_;
  std::optional<WorkerProtocol> protocol_;
  std::shared_ptr<Postbox> postbox_;
  std::optional<Stopwatch> released_{std::in_place};  ///< Nothing while it waits in the barrier.
  std::optional<Round> arrived_;
  double busy_seconds_ = 0;
};

}  // namespace

caf::actor spawn_worker(caf::event_based_actor& supervisor, const Order& start,
                        WorkerOptions options, std::shared_ptr<Crew> crew) {
  return supervisor.spawn<WorkerActor>(caf::actor_cast<caf::actor>(&supervisor), start, options,
                                       std::move(crew));
}

}  // namespace understudy::engine
