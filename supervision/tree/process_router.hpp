// Routes commands and endpoint updates to a host's worker processes, for the root and for nodes.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "messages/transport/links.hpp"
#include "supervision/core/placement.hpp"

namespace understudy::engine {

/// The id of an actor's link to the node supervisor of its own host.
inline constexpr ProcessId kOwnNode = kFirstNodeProcess;

class ProcessRouter {
 public:
  ProcessRouter(Links& links, const TreeOptions& options) : links_(&links), placement_(options) {}

  void spawn(node::Spawn spawn) {
    links_->expect({spawn.process, spawn.incarnation});
    links_->send(kOwnNode, NodeMessage(std::move(spawn)));
  }

  /// The process may have missed endpoint updates. Returns where it listens.
  Endpoint on_link(ProcessId process) {
    own_.insert(process);
    links_->send(process, directory());
    return links_->endpoint_of(process);
  }

  void on_exited(ProcessId process) {
    own_.erase(process);
    links_->forget(process);
  }

  /// Forwards endpoint updates to this host's processes.
  void announce(const Directory& news) {
    for (const Endpoint& endpoint : news.endpoints) known_[endpoint.process] = endpoint;
    send_to_all(news);
  }

  Directory directory() const {
    Directory all;
    for (const auto& [process, endpoint] : known_) all.endpoints.push_back(endpoint);
    return all;
  }

  void send_to_all(const Envelope& envelope) {
    for (const ProcessId process : own_) links_->send(process, envelope);
  }

  /// One message for each `link_to(process)`; a command that has none is dropped.
  template <class LinkTo>
  void send(std::vector<WorkerCommand> commands, const LinkTo& link_to) {
    std::map<ProcessId, WorkerCommands> by_link;
    for (WorkerCommand& command : commands) {
      const std::optional<ProcessId> link = link_to(placement_.process_of(command.to.worker));
      if (link) by_link[*link].list.push_back(std::move(command));
    }
    for (auto& [link, some] : by_link) links_->send(link, std::move(some));
  }

 private:
  Links* links_;
  Placement placement_;
  std::set<ProcessId> own_;
  std::map<ProcessId, Endpoint> known_;
};

}  // namespace understudy::engine
