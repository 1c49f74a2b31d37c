// The thread that dials and accepts connections, and performs their TLS handshakes.
//
// CAF's own TLS spins while a handshake is half open, dials one host at a time with no timeout, and
// cannot say why it refused a peer. So CAF gets a connection only once it is authenticated.
#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "messages/transport/sockets.hpp"
#include "messages/transport/tls.hpp"

namespace understudy::engine {

struct HandshakeResult {
  std::shared_ptr<Session> session;  ///< Null if it failed.
  Refusal refusal = Refusal::kNoAnswer;
  std::string host;       ///< Of the other end.
  std::error_code error;  ///< The system's, if it gave one.
};

class Connector {
 public:
  /// It is called on the connector's thread.
  using Answer = std::function<void(HandshakeResult)>;

  /// A connection breaks when its other end has been silent for `timeout`.
  explicit Connector(Seconds timeout);
  Connector(const Connector&) = delete;
  Connector& operator=(const Connector&) = delete;
  /// Closes the listening socket, and drops the handshakes under way without an answer.
  ~Connector();

  /// Accepts connections on the listening socket from clients that hold one of the keys.
  /// Without keys, the socket is the accepting end of a `LocalListener`.
  void accept_on(Descriptor socket, std::vector<Key> keys, Answer answer);

  /// Answers once, after `max_wait` at the latest.
  void dial(const SocketAddress& address, const Key& key, Seconds max_wait, Answer answer);

 private:
  using Clock = std::chrono::steady_clock;

  struct ListeningSocket {
    Descriptor socket;
    std::vector<Key> keys;
    Answer answer;
  };

  struct Handshake {
    HandshakeResult result;
    Answer answer;
    Clock::time_point deadline;
    bool is_inbound = false;
    bool wants_to_write = false;
  };

  void work();
  bool take_requests();
  void admit(const ListeningSocket& listening);
  bool drop_oldest_inbound();
  /// Returns whether it has ended.
  static bool advance(Handshake& handshake, bool ready);
  void wake() const;

  Seconds timeout_;
  Descriptor wake_event_;

  std::mutex mutex_;
  std::list<ListeningSocket> new_listening_;
  std::list<Handshake> new_dials_;
  bool closing_ = false;

  std::list<ListeningSocket> listening_;
  std::list<Handshake> handshakes_;
  std::thread thread_;
};

}  // namespace understudy::engine
