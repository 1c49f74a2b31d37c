// One actor's links to the other processes of its run, over CAF remoting. A worker process and
// its parent have a local connection, and all others have mutual TLS.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <vector>

#include "messages/transport/actor_system.hpp"
#include "messages/transport/connector.hpp"
#include "messages/transport/heartbeats.hpp"

namespace understudy::engine {

/// Of two processes the younger dials, and dials again whenever the link breaks. What is sent while
/// there is no link is dropped; `on_up` comes after the last such loss in either direction.
class Links {
 public:
  struct Listener {
    std::function<void(ProcessId)> on_up;
    /// Never a `Hello`.
    std::function<void(Envelope)> on_envelope;
    /// A link between the root and a node has ended. It is not dialled again.
    std::function<void(ProcessId)> on_lost;
    /// A process on another node has not answered for twice the timeout. It is still dialled.
    std::function<void(const Endpoint&)> on_unreachable;
    /// A connection that either end has made with `dial_labelled`. It is no link.
    std::function<void(std::shared_ptr<Session>)> on_labelled;
  };

  /// The envelopes sent and received, and their encoded size.
  struct Traffic {
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;
  };

  /// A link breaks when its other end is silent for `timeout`. If a process on this node stays
  /// silent for far longer, a handler of `owner` throws.
  Links(caf::event_based_actor* owner, Endpoint self, Seconds timeout, Listener listener);

  /// The handlers that the owner must add to its own.
  caf::message_handler handlers();

  /// Listens for the holders of `key`, with which it also dials. It reaches the endpoints that have
  /// no host at `root_host`.
  const Endpoint& listen(const Key& key, const std::string& host, PortRange ports,
                         const std::string& root_host);

  /// Listens for this process's children. Returns the descriptor that each must inherit and pass to
  /// `link_to_parent`; it stays open as long as this object.
  int listen_for_children();
  void link_to_parent(const Endpoint& parent, Descriptor dialling);

  /// Listens on `socket` too. `on_refused` is called in the owner.
  void accept_on(Descriptor socket, std::vector<Key> keys,
                 std::function<void(const HandshakeResult&)> on_refused);

  /// Records `peer` as the current incarnation of its process, unless a later one is known, and
  /// dials it if it is older than this process. A peer without a port is no longer dialled.
  void expect(const Endpoint& peer);

  /// Links a node to the root, over a connection that it has dialled.
  void join(std::shared_ptr<Session> session);

  /// Opens a second connection, for heartbeats, to the root that this node joined over `session`.
  /// Both ends pass each heartbeat on as a `node::Beat`.
  void add_heartbeats(const Session& session, const Key& key, Seconds timeout);

  /// Makes one attempt to open another connection to a process that is linked.
  void dial_labelled(ProcessId process, const std::string& label);

  /// Links to an actor in this same process, to which envelopes go as they are.
  void attach(ProcessId process, caf::actor actor);

  /// Drops the link for good: its process has ended.
  void forget(ProcessId process);

  /// Stops listening and drops every link, so that no two actors keep each other alive.
  void close();

  void send(ProcessId to, Envelope envelope);

  const Endpoint& self() const { return self_; }
  /// Of the newest incarnation of the process.
  const Endpoint& endpoint_of(ProcessId process) const { return peers_.at(process).endpoint; }
  /// Within `on_envelope`: who sent it, unless its link has since been dropped.
  std::optional<ProcessId> sender() const;
  const Traffic& traffic() const { return traffic_; }

  /// Breaks every link, as an injected fault.
  void cut() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Peer {
    Endpoint endpoint;
    caf::actor actor;  ///< Null until it has said who it is, and while there is no connection.
    bool forgotten = false;

    // While it is being dialled.
    std::uint64_t dial = 0;  ///< Tells the current dial's answers and timers from stale ones.
    Clock::time_point dialled_at;
    std::weak_ptr<Session> session;
    Seconds waited{0};
    /// Whoever listens on its port. That may be another process of the run, if this one has ended.
    caf::actor greeted;
    std::vector<Envelope> held;  ///< What was sent between the greeting and its answer.
  };

  Connector& connector();
  Connector::Answer on_accepted() const;
  void start_heartbeats(Seconds timeout);
  void on_heartbeat(ProcessId from);
  SocketAddress address_of(const Endpoint& peer) const;
  void dial(Peer& peer);
  void greet(Peer& peer, std::shared_ptr<Session> session);
  void transmit(const caf::actor& to, const Envelope& envelope);
  void give_up_dial(Peer& peer);
  Peer* dialled(std::uint64_t dial);
  void remember(const std::shared_ptr<Session>& session);
  void on_handshake(std::uint64_t dial, HandshakeResult result);
  void on_bytes(const std::vector<char>& bytes);
  void on_hello(const Hello& hello, caf::actor sender);
  void on_down(const caf::actor_addr& source);

  caf::event_based_actor* owner_;
  Endpoint self_;
  Seconds timeout_;
  Listener listener_;
  std::function<void(const HandshakeResult&)> on_refused_;
  std::optional<Key> key_;
  std::string root_host_;
  Descriptor dialling_;  ///< Of the local listener, which is this process's or its parent's.
  std::optional<ProcessId> parent_;

  std::map<ProcessId, Peer> peers_;
  std::vector<std::weak_ptr<Session>> sessions_;
  std::uint64_t dials_ = 0;
  Traffic traffic_;
  std::shared_ptr<ActorHandle> handle_ = std::make_shared<ActorHandle>();
  std::optional<ProcessId> beating_;  ///< While its heartbeat is being passed on.
  std::optional<Heartbeats> heartbeats_;
  std::optional<Connector> connector_;
};

}  // namespace understudy::engine
