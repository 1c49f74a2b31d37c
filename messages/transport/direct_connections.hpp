// One attempt's own connections to workers on other hosts, which its job's thread writes and polls.
//
// Passing a record through the actors and their link takes four thread wake-ups, and ten times as
// long as the network. So a worker that often sends small records to a peer connects to it.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/files/descriptor.hpp"
#include "messages/protocol/worker_messages.hpp"
#include "messages/transport/tls.hpp"

namespace understudy::engine {

/// The two attempts that a connection joins, as its label.
std::string direct_label(Address dialler, Address listener);
std::optional<std::pair<Address, Address>> parse_direct_label(const std::string& label);

/// Only one thread may call it, and no call blocks.
class DirectConnections {
 public:
  struct Callbacks {
    std::function<void(Address peer)> dial;  ///< If it succeeds, call `add`.
    std::function<void()> wake;              ///< See `watch`. It is called on another thread.
    std::function<void(PeerMessage)> on_message;
    /// What either end has sent may be lost.
    std::function<void(WorkerId peer)> on_break;
  };

  DirectConnections(Address self, std::size_t most_dialled, Callbacks callbacks)
      : self_(self), most_dialled_(most_dialled), callbacks_(std::move(callbacks)) {}
  DirectConnections(const DirectConnections&) = delete;
  DirectConnections& operator=(const DirectConnections&) = delete;
  ~DirectConnections();

  void add(Address peer, std::shared_ptr<Session> session);

  /// Returns false if `message`, which holds a `Delivery`, must take the link instead.
  bool send(Address to, const PeerMessage& message);

  /// Passes on what has come, and returns whether anything has happened.
  bool receive();

  /// Asks for one call of `wake` when there is something to receive.
  void watch();

 private:
  struct Connection {
    Address peer;
    std::shared_ptr<Session> session;
    std::vector<char> buffer;
    std::size_t filled = 0;
  };

  struct Peer {
    Connection* connection = nullptr;
    std::uint32_t sent_by_link = 0;
    bool dialled = false;
  };

  void start_watcher();
  void consider_dialling(Address to, Peer& peer);
  bool read(Connection& connection);
  void drop(Connection& connection);

  Address self_;
  std::size_t most_dialled_;
  std::size_t dialled_ = 0;
  Callbacks callbacks_;
  std::list<Connection> connections_;
  std::map<WorkerId, Peer> peers_;
  std::vector<char> frame_;

  Descriptor sockets_;  ///< An epoll set of the connections.
  Descriptor watched_;  ///< Another, of `closing_`, and of `sockets_` while it is watched.
  Descriptor closing_;
  std::thread watcher_;
};

}  // namespace understudy::engine
