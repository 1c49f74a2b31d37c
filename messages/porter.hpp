// The thread that makes and takes connections, and sees each through its TLS handshake.
//
// CAF's own TLS spins while a handshake is half open, dials one host at a time with no timeout, and
// cannot say why it refused a peer. So CAF gets a connection only once it is proven.
#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "messages/sockets.hpp"
#include "messages/tls.hpp"

namespace understudy::engine {

/// The end of a handshake.
struct Caller {
  std::shared_ptr<Session> session;  ///< Null if it failed.
  Refusal refusal = Refusal::kNoAnswer;
  std::string host;   ///< Of the other end.
  std::string error;  ///< The system's, if it gave one.
};

class Porter {
 public:
  /// It is called on the porter's thread.
  using Answer = std::function<void(Caller)>;

  /// A connection breaks when its other end has been silent for `timeout`.
  explicit Porter(Seconds timeout);
  Porter(const Porter&) = delete;
  Porter& operator=(const Porter&) = delete;
  /// Closes the doors, and drops the handshakes under way without an answer.
  ~Porter();

  /// Admits those who call at the listening socket with one of the keys.
  void keep_door(Descriptor socket, std::vector<Key> keys, Answer answer);

  /// Answers once, after `patience` at the latest.
  void dial(const SocketAddress& address, const Key& key, Seconds patience, Answer answer);

 private:
  using Clock = std::chrono::steady_clock;

  struct Door {
    Descriptor socket;
    std::vector<Key> keys;
    Answer answer;
  };

  struct Handshake {
    Caller caller;
    Answer answer;
    Clock::time_point deadline;
    bool is_guest = false;
    bool wants_to_write = false;
  };

  void work();
  bool take_orders();
  void admit(const Door& door);
  bool turn_away_oldest_guest();
  /// Returns whether it has ended.
  static bool advance(Handshake& handshake, bool ready);
  void wake() const;

  Seconds timeout_;
  Descriptor alarm_;

  std::mutex mutex_;
  std::list<Door> new_doors_;
  std::list<Handshake> new_dials_;
  bool closing_ = false;

  std::list<Door> doors_;
  std::list<Handshake> handshakes_;
  std::thread thread_;
};

}  // namespace understudy::engine
