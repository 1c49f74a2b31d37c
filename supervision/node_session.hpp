// One stay of a host in a run whose root is elsewhere.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "messages/node_protocol.hpp"
#include "messages/tls.hpp"
#include "supervision/process_setup.hpp"

namespace understudy::engine {

struct NodePlan {
  std::shared_ptr<Session> root;
  std::string build;
  /// Checks that this host can take part in the run, and completes the setup of its processes. It
  /// is called once, on a thread of the session.
  std::function<node::Ready(ProcessSetup&)> prepare;
  bool launched = false;  ///< See `node::Join`.
};

/// It starts the processes that the root asks for, and passes their orders and reports on.
class NodeSession {
 public:
  explicit NodeSession(NodePlan plan);
  /// Kills the processes that are left, and then closes the link.
  ~NodeSession();

  /// The first call asks the root to move the workers away; the second ends the session at once.
  /// Any thread may call it.
  void stop();

  /// Waits for the end. A root that falls silent counts as having given the node up.
  node::Dismissal wait();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace understudy::engine
