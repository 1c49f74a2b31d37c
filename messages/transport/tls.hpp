// Mutual TLS 1.3 between the holders of one key.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/files/descriptor.hpp"

struct ssl_st;
struct ssl_ctx_st;

namespace understudy::engine {

/// A key from `make_run_key`, ready for use.
class Key {
 public:
  /// Throws std::runtime_error if `pem` is not such a key.
  explicit Key(const std::string& pem);
  /// No key: it trusts anyone, and is refused by everyone.
  Key();

  /// A client sends it, so that a server with several keys can choose. It is not secret.
  const std::string& name() const { return name_; }
  /// The same key. The server of a connection that is dialled with it sees `label`.
  Key labelled(const std::string& label) const;
  ssl_ctx_st* context() const { return context_.get(); }

 private:
  std::shared_ptr<ssl_ctx_st> context_;
  std::string name_;
};

/// Why a handshake failed.
enum class Refusal : std::uint8_t {
  kNoAnswer,  ///< It timed out, or the other end went away or spoke no TLS.
  kNoKey,
  kWrongKey,
};

/// A connection. One thread at a time may use it, but any may call `shut_down`.
class Session {
 public:
  enum class Advance : std::uint8_t { kDone, kWantsToRead, kWantsToWrite, kFailed };

  static std::shared_ptr<Session> of_client(Descriptor socket, const Key& key);
  static std::shared_ptr<Session> of_server(Descriptor socket, std::vector<Key> keys);
  /// For a local connection, which no stranger can reach. It has no TLS, no handshake and no label.
  static std::shared_ptr<Session> of_local(Descriptor socket);

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Call it until it is done or has failed.
  Advance shake_hands();
  Refusal refusal() const { return refusal_; }
  /// See `Key::labelled`. Empty if the client gave none.
  std::string label() const;

  /// How many bytes have moved, perhaps 0; nothing once the connection has ended.
  std::optional<std::size_t> read(std::span<std::byte> bytes);
  std::optional<std::size_t> write(std::span<const std::byte> bytes);
  /// The bytes that OpenSSL has taken from the socket, and that `read` has yet to return.
  std::size_t pending_bytes() const;

  /// Makes `read` take all that the socket holds in one system call. Polling the socket then misses
  /// what `has_read_ahead` reports.
  void read_ahead();
  bool has_read_ahead() const;

  /// Both ends see the connection close.
  void shut_down() const;

  const Descriptor& socket() const { return socket_; }

 private:
  Session(Descriptor socket, std::vector<Key> keys);

  Advance progress(int result);

  Descriptor socket_;
  std::vector<Key> keys_;
  ssl_st* ssl_ = nullptr;  ///< Null for a local connection.
  Refusal refusal_ = Refusal::kNoAnswer;
};

}  // namespace understudy::engine
