// What the root and a node both do for the worker processes of their own host.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "messages/links.hpp"
#include "supervision/placement.hpp"

namespace understudy::engine {

/// The link under which an actor has its own host's node supervisor.
inline constexpr ProcessId kOwnNode = kFirstNodeProcess;

class Switchboard {
 public:
  Switchboard(Links& links, const TreeOptions& options) : links_(&links), placement_(options) {}

  void spawn(node::Spawn spawn) {
    links_->expect({spawn.process, spawn.incarnation});
    links_->send(kOwnNode, NodeMessage(std::move(spawn)));
  }

  /// The process may have missed news. Returns where it listens.
  Endpoint on_link(ProcessId process) {
    own_.insert(process);
    links_->send(process, directory());
    return links_->endpoint_of(process);
  }

  void on_exited(ProcessId process) {
    own_.erase(process);
    links_->forget(process);
  }

  /// Passes news of any of the run's processes on to this host's.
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

  /// One message for each `link_to(process)`; an order that has none is dropped.
  template <class LinkTo>
  void send(std::vector<Order> orders, const LinkTo& link_to) {
    std::map<ProcessId, Orders> by_link;
    for (Order& order : orders) {
      const std::optional<ProcessId> link = link_to(placement_.process_of(order.to.worker));
      if (link) by_link[*link].list.push_back(std::move(order));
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
