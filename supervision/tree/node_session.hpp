// A host's part in a run whose root is on another host, from joining until it is dismissed.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "messages/protocol/node_messages.hpp"
#include "messages/transport/tls.hpp"
#include "supervision/process/process_setup.hpp"

namespace understudy::engine {

struct NodePlan {
  std::shared_ptr<Session> root;
  std::string build;
  /// Checks that this host can take part in the run, and completes the setup of its processes. It
  /// is called once, on a thread of the session, with the run's key.
  std::function<node::Ready(ProcessSetup&, const std::string& key)> prepare;
  bool launched = false;  ///< See `node::Join`.
};

/// It starts the processes that the root asks for, and passes their commands and statuses on.
class NodeSession {
 public:
  explicit NodeSession(NodePlan plan);
  /// Kills the processes that are left, and then closes the link.
  ~NodeSession();

  // Any thread may call these two.
  /// Asks the root to move the workers away.
  void stop();
  /// Ends the session at once.
  void abort();

  /// Waits for the end. If the root falls silent, the result is `kGivenUp`.
  node::Dismissal wait();

  /// After a failed run, writes what this host's logs hold in memory to their folder, for `replay`.
  void save_logs();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace understudy::engine
