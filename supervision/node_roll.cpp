#include "supervision/node_roll.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "messages/sockets.hpp"
#include "supervision/watchdog.hpp"

namespace understudy::engine {

NodeRoll::NodeRoll(ProcessSetup setup, std::string key, std::string build, Listener listener)
    : setup_(std::move(setup)),
      key_(std::move(key)),
      build_(std::move(build)),
      listener_(std::move(listener)),
      namesakes_{{host_name(), 1}} {}

void NodeRoll::on_join(ProcessId link, node::Join join) {
  if (farewell_) return listener_.send(link, *farewell_);
  if (const std::uint32_t count = ++namesakes_[join.name]; count > 1) {
    join.name += "#" + std::to_string(count);
  }
  if (join.build != build_) {
    return turn_away(
        link, join,
        fmt::format("it runs another build of the program ({:.12}, and the root {:.12}). "
                    "Use the same executable on every host",
                    join.build, build_));
  }
  setup_.node = setup_.node.next();
  entries_[link] = {setup_.node, std::move(join)};
  listener_.send(link, node::Welcome{encode_setup(setup_), key_});
}

void NodeRoll::on_ready(ProcessId link, const node::Ready& ready) {
  const auto found = entries_.find(link);
  if (found == entries_.end() || farewell_) return;
  const Entry entry = found->second;
  if (!ready.trouble.empty()) return turn_away(link, entry.join, ready.trouble);
  found->second.ready = true;
  listener_.on_ready(entry.node, entry.join, ready);
}

void NodeRoll::turn_away(ProcessId link, const node::Join& join, const std::string& trouble) {
  entries_.erase(link);
  listener_.send(link, node::Dismissal{node::Dismissal::Kind::kUnfit, trouble});
  listener_.on_unfit(join, trouble);
}

void NodeRoll::on_heard(ProcessId link) {
  if (const auto found = entries_.find(link); found != entries_.end()) {
    found->second.silent = Seconds(0);
  }
}

void NodeRoll::on_closed(ProcessId link) {
  const std::optional<NodeId> node = node_at(link);
  entries_.erase(link);
  if (node) listener_.on_lost(*node, "its connection has ended");
}

// One that is not ready may be busy with its checks, and holds nothing up.
void NodeRoll::tick() {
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

void NodeRoll::dismiss(NodeId node, const node::Dismissal& dismissal) {
  const std::optional<ProcessId> link = link_of(node);
  if (!link) return;
  entries_.erase(*link);
  listener_.send(*link, dismissal);
}

void NodeRoll::dismiss_all(const node::Dismissal& dismissal) {
  farewell_ = dismissal;
  for (const auto& [link, entry] : entries_) listener_.send(link, dismissal);
}

std::optional<NodeId> NodeRoll::node_at(ProcessId link) const {
  const auto found = entries_.find(link);
  if (found == entries_.end() || !found->second.ready || farewell_) return std::nullopt;
  return found->second.node;
}

std::optional<ProcessId> NodeRoll::link_of(NodeId node) const {
  for (const auto& [link, entry] : entries_) {
    if (entry.node == node && node_at(link)) return link;
  }
  return std::nullopt;
}

void NodeRoll::send_to_all(const std::function<void(ProcessId link)>& send) const {
  for (const auto& [link, entry] : entries_) {
    if (node_at(link)) send(link);
  }
}

}  // namespace understudy::engine
