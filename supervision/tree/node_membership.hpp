// The root's side of its links to nodes: it greets them, and finds those that fall silent.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "messages/protocol/node_messages.hpp"
#include "supervision/process/process_setup.hpp"

namespace understudy::engine {

/// It knows each node by its link. Like the watchdog, it counts its own ticks and reads no clock.
class NodeMembership {
 public:
  struct Listener {
    std::function<void(ProcessId link, NodeMessage)> send;
    std::function<void(NodeId, const node::Join&, const node::Ready&)> on_ready;
    /// The node has already been dismissed.
    std::function<void(const node::Join&, const std::string& problem)> on_unfit;
    std::function<void(NodeId, const std::string& cause)> on_lost;
  };

  /// A node of this `build` gets `setup`, with a number of its own, and the processes' `key`.
  NodeMembership(ProcessSetup setup, std::string key, std::string build, Listener listener);

  void on_join(ProcessId link, node::Join join);
  void on_ready(ProcessId link, const node::Ready& ready);
  /// Call it for every message from the link.
  void on_heard(ProcessId link);
  void on_closed(ProcessId link);
  /// Call it every `watchdog_tick`.
  void tick();

  /// Later messages from the node are ignored, and `on_lost` is not called for it.
  void dismiss(NodeId node, const node::Dismissal& dismissal);
  /// Likewise for all, and for any that come later. Each stays a member until its link closes.
  void dismiss_all(const node::Dismissal& dismissal);
  bool empty() const { return entries_.empty(); }

  /// These cover only the nodes that are ready and not dismissed.
  std::optional<NodeId> node_at(ProcessId link) const;
  std::optional<ProcessId> link_of(NodeId node) const;
  void send_to_all(const std::function<void(ProcessId link)>& send) const;

 private:
  struct Entry {
    NodeId node;
    node::Join join;
    bool ready = false;
    Seconds silent{0};
  };

  void reject(ProcessId link, const node::Join& join, const std::string& problem);

  ProcessSetup setup_;
  std::string key_;
  std::string build_;
  Listener listener_;
  std::map<ProcessId, Entry> entries_;
  std::map<std::string, std::uint32_t> name_counts_;
  std::optional<node::Dismissal> final_dismissal_;
};

}  // namespace understudy::engine
