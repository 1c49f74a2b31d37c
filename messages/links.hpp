// One actor's links to the other processes of its run, over CAF remoting with mutual TLS.
#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "messages/actor_system.hpp"
#include "messages/peer_memory.hpp"

namespace understudy::engine {

/// Of two processes the younger dials, and dials again whenever the link breaks. What is sent while
/// there is no link is dropped; `on_up` comes after the last such loss in either direction.
class Links {
 public:
  struct Listener {
    std::function<void(ProcessId)> on_up;
    /// Never a `Hello`, `SharedLetter` or `CannotMap`.
    std::function<void(Envelope)> on_envelope;
  };

  /// It throws from a handler of `owner` when a process has not answered for `patience`.
  Links(caf::event_based_actor* owner, Endpoint self, std::chrono::duration<double> patience,
        Listener listener);

  /// The handlers that the owner must add to its own.
  caf::message_handler handlers();

  /// Publishes the owner on a free loopback port.
  const Endpoint& listen();

  /// Makes `peer` the holder of its process's place, unless a later one is known, and dials it if
  /// it is the older and has a port. Without a port, it is not dialled any more.
  void expect(const Endpoint& peer);

  /// Links to an actor in this same process, to which envelopes go as they are.
  void attach(ProcessId process, caf::actor actor);

  /// Drops the link for good: its process has ended.
  void forget(ProcessId process);

  /// Drops every link, so that no two actors keep each other alive.
  void close() { peers_.clear(); }

  void send(ProcessId to, Envelope envelope);

  /// The newest holder of each place.
  Directory directory() const;

  /// Breaks every link, as a drill.
  void cut();

 private:
  struct Peer {
    Endpoint endpoint;
    caf::actor actor;  ///< Null while there is no connection.
    bool forgotten = false;
    std::uint64_t dial =
        0;  ///< Tells the current dial's answers and timers from stale ones; 0: none.
    std::chrono::duration<double> waited{0};
    bool shares_memory = true;
  };

  void dial(Peer& peer);
  std::uint64_t dial_later(Peer& peer, std::chrono::duration<double> delay);
  Peer* dialled(std::uint64_t dial);
  void on_bytes(const std::vector<char>& bytes);
  void on_hello(const Hello& hello, caf::actor sender);
  void on_shared(SharedLetter shared, const caf::actor& sender);
  void on_cannot_map(const CannotMap& failed, const caf::actor& sender);
  void on_down(const caf::actor_addr& source);

  caf::event_based_actor* owner_;
  Endpoint self_;
  std::chrono::duration<double> patience_;
  Listener listener_;
  std::map<ProcessId, Peer> peers_;
  std::uint64_t dials_ = 0;
  PeerMemory memory_;
};

}  // namespace understudy::engine
