#include "supervision/tree/node_membership.hpp"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "messages/transport/sockets.hpp"
#include "supervision/process/watchdog.hpp"

namespace understudy::engine {

NodeMembership::NodeMembership(ProcessSetup setup, std::string key, std::string build,
                               Listener listener)
    : setup_(std::move(setup)),
      key_(std::move(key)),
      build_(std::move(build)),
      listener_(std::move(listener)),
      name_counts_{{host_name(), 1}} {}

void NodeMembership::on_join(ProcessId link, node::Join join) {
  if (final_dismissal_) return listener_.send(link, *final_dismissal_);
  if (const std::uint32_t count = ++name_counts_[join.name]; count > 1) {
    join.name += "#" + std::to_string(count);
  }
  if (join.build != build_) {
    return reject(link, join,
                  fmt::format("it runs another build of the program ({:.12}, and the root {:.12}). "
                              "Use the same executable on every host",
                              join.build, build_));
  }
  setup_.node = setup_.node.next();
  entries_[link] = {setup_.node, std::move(join)};
  listener_.send(link, node::Welcome{encode_setup(setup_), key_});
}

void NodeMembership::on_ready(ProcessId link, const node::Ready& ready) {
  const auto found = entries_.find(link);
  if (found == entries_.end() || final_dismissal_) return;
  const Entry entry = found->second;
  if (ready.error) return reject(link, entry.join, ready.error->message);
  found->second.ready = true;
  listener_.on_ready(entry.node, entry.join, ready);
}

void NodeMembership::reject(ProcessId link, const node::Join& join, const std::string& problem) {
  entries_.erase(link);
  listener_.send(link, node::Dismissal{node::Dismissal::Kind::kUnfit, problem});
  listener_.on_unfit(join, problem);
}

void NodeMembership::on_heard(ProcessId link) {
  if (const auto found = entries_.find(link); found != entries_.end()) {
    found->second.silent = Seconds(0);
  }
}

void NodeMembership::on_closed(ProcessId link) {
  const std::optional<NodeId> node = node_at(link);
  entries_.erase(link);
  if (node) listener_.on_lost(*node, "its connection has ended");
}

// A node that is not ready never times out: it may be busy with its checks, and delays nothing.
void NodeMembership::tick() {
  const TreeOptions& options = setup_.options;
  std::vector<NodeId> silent;
  for (auto& [link, entry] : entries_) {
    listener_.send(link, node::Beat{});
    entry.silent += watchdog_tick(options);
    if (node_at(link) && is_overdue(entry.silent, options)) silent.push_back(entry.node);
  }
  const std::string cause = fmt::format("no heartbeat for {} s", options.heartbeat_timeout.count());
  for (const NodeId node : silent) dismiss(node, {node::Dismissal::Kind::kGivenUp, cause});
  for (const NodeId node : silent) listener_.on_lost(node, cause);
}

void NodeMembership::dismiss(NodeId node, const node::Dismissal& dismissal) {
  const std::optional<ProcessId> link = link_of(node);
  if (!link) return;
  entries_.erase(*link);
  listener_.send(*link, dismissal);
}

void NodeMembership::dismiss_all(const node::Dismissal& dismissal) {
  final_dismissal_ = dismissal;
  for (const auto& [link, entry] : entries_) listener_.send(link, dismissal);
}

std::optional<NodeId> NodeMembership::node_at(ProcessId link) const {
  const auto found = entries_.find(link);
  if (found == entries_.end() || !found->second.ready || final_dismissal_) return std::nullopt;
  return found->second.node;
}

std::optional<ProcessId> NodeMembership::link_of(NodeId node) const {
  for (const auto& [link, entry] : entries_) {
    if (entry.node == node && node_at(link)) return link;
  }
  return std::nullopt;
}

void NodeMembership::send_to_all(const std::function<void(ProcessId link)>& send) const {
  for (const auto& [link, entry] : entries_) {
    if (node_at(link)) send(link);
  }
}

}  // namespace understudy::engine
