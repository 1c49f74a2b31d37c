// The worker actor: the CAF shell around one attempt's protocol and crew.
#pragma once

#include <memory>
#include <vector>

#include "actors/crew.hpp"
#include "messages/actor_system.hpp"

namespace understudy::engine {

/// Links are back: to these workers' process, or with none, to the root.
struct LinkRestored {
  std::vector<WorkerId> peers;
};

/// The actor takes `Order`, `Letter` and `LinkRestored`. It sends its supervisor an `Outbound` for
/// each letter and report, and one with `AttemptFailed` if it ends by itself.
caf::actor spawn_worker(caf::event_based_actor& supervisor, const Order& start,
                        WorkerOptions options, std::shared_ptr<Crew> crew);

/// What is on its way out of a worker.
struct Outbound {
  std::variant<Letter, Report, AttemptFailed> body;
};

}  // namespace understudy::engine

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Order)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Letter)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::LinkRestored)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Outbound)
