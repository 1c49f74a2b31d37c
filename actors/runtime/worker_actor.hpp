// The worker actor: it connects one attempt's executor to the supervision tree, and reports its
// progress.
#pragma once

#include <memory>
#include <vector>

#include "actors/runtime/worker_executor.hpp"
#include "messages/transport/actor_system.hpp"

namespace understudy::engine {

/// The link to the process of `peers` is back, or the link to the root if `peers` is empty.
struct LinkRestored {
  std::vector<WorkerId> peers;
};

/// The actor takes `WorkerCommand`, `PeerMessage` and `LinkRestored`. It sends its supervisor an
/// `Outbound` for each peer message and status, and one with `AttemptFailed` if it ends by itself.
caf::actor spawn_worker(caf::event_based_actor& supervisor,
                        std::shared_ptr<WorkerExecutor> executor, std::uint32_t workers);

struct Outbound {
  std::variant<PeerMessage, WorkerStatus, AttemptFailed> body;
};

}  // namespace understudy::engine

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::WorkerCommand)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::PeerMessage)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::LinkRestored)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Outbound)
