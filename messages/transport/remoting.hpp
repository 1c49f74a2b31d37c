// Runs CAF's remoting over a connection that a connector has made.
#pragma once

#include <caf/event_based_actor.hpp>

#include <functional>
#include <memory>

#include "messages/transport/tls.hpp"

namespace understudy::engine {

/// Publishes `owner` to the process that has dialled.
void serve_remotely(caf::event_based_actor& owner, std::shared_ptr<Session> session);

/// Calls `then` in `owner`, with the other end's published actor, or null if the connection ends.
void reach_remotely(caf::event_based_actor& owner, std::shared_ptr<Session> session,
                    const std::function<void(caf::actor)>& then);

}  // namespace understudy::engine
