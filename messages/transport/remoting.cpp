#include "messages/transport/remoting.hpp"

#include <fcntl.h>

#include <caf/io/basp_broker.hpp>
#include <caf/io/middleman.hpp>
#include <caf/io/network/default_multiplexer.hpp>
#include <caf/io/network/stream_impl.hpp>
#include <caf/io/scribe.hpp>
#include <caf/io/system_messages.hpp>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "messages/transport/sockets.hpp"

namespace understudy::engine {
namespace {

namespace network = caf::io::network;

// An actor is published under a port, which CAF only uses to find it again.
constexpr std::uint16_t kAnyPort = 1;

// The actors share this thread, and their heartbeats must not wait for a whole bulk transfer.
constexpr std::size_t kMostBytesPerWrite = std::size_t{1} << 20U;

struct TlsPolicy {
  explicit TlsPolicy(std::shared_ptr<Session> its_session) : session(std::move(its_session)) {}

  network::rw_state read_some(std::size_t& count, int /*socket*/, void* bytes,
                              std::size_t size) const {
    return to_state(session->read({static_cast<std::byte*>(bytes), size}), count);
  }
  network::rw_state write_some(std::size_t& count, int /*socket*/, const void* bytes,
                               std::size_t size) const {
    const std::size_t part = std::min(size, kMostBytesPerWrite);
    return to_state(session->write({static_cast<const std::byte*>(bytes), part}), count);
  }
  // Bytes that OpenSSL holds would never make the socket readable again.
  bool must_read_more(int /*socket*/, std::size_t /*wanted*/) const {
    return session->pending_bytes() != 0;
  }

  static network::rw_state to_state(std::optional<std::size_t> moved, std::size_t& count) {
    count = moved.value_or(0);
    return moved ? network::rw_state::success : network::rw_state::failure;
  }

  std::shared_ptr<Session> session;
};

class Stream final : public network::stream_impl<TlsPolicy> {
 public:
  Stream(network::default_multiplexer& loop, int socket, std::shared_ptr<Session> session)
      : stream_impl(loop, socket, session), session_(std::move(session)) {}

  // CAF would first ask whether the socket is writable, at three system calls a message. Bytes that
  // are left over, and any failure, still take that path.
  void write_at_once() {
    std::vector<char>& bytes = wr_buf();
    if (state_.writing || state_.ack_writes || bytes.size() > kMostAtOnce) return;
    const std::size_t count = session_->write(std::as_bytes(std::span(bytes))).value_or(0);
    bytes.erase(bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(count));
  }

 private:
  static constexpr std::size_t kMostAtOnce = std::size_t{16} << 10U;

  std::shared_ptr<Session> session_;  ///< The base keeps its policy private.
};

class Scribe final : public caf::io::scribe {
 public:
  /// CAF closes `socket`, which is a copy of the session's.
  Scribe(network::default_multiplexer& loop, int socket, std::shared_ptr<Session> session)
      : scribe(network::conn_hdl_from_socket(socket)),
        far_end_(far_end(session->socket())),
        stream_(loop, socket, std::move(session)) {}

  void configure_read(caf::io::receive_policy::config config) override {
    stream_.configure_read(config);
    if (!std::exchange(started_, true)) stream_.start(this);
  }
  void graceful_shutdown() override {
    stream_.graceful_shutdown();
    detach(&stream_.backend(), false);
  }
  void ack_writes(bool enable) override { stream_.ack_writes(enable); }
  std::vector<char>& wr_buf() override { return stream_.wr_buf(); }
  std::vector<char>& rd_buf() override { return stream_.rd_buf(); }
  void flush() override {
    stream_.write_at_once();
    stream_.flush(this);
  }
  void add_to_loop() override { stream_.activate(this); }
  void remove_from_loop() override { stream_.passivate(); }
  std::string addr() const override { return far_end_.host; }
  std::uint16_t port() const override { return far_end_.port; }

 private:
  HostPort far_end_;
  bool started_ = false;
  Stream stream_;
};

// Null if there is no descriptor left. The other end then sees the connection close.
caf::io::scribe_ptr scribe_for(caf::actor_system& system, std::shared_ptr<Session> session) {
  const int socket = ::fcntl(session->socket().get(), F_DUPFD_CLOEXEC, 0);
  if (socket < 0) return nullptr;
  auto& loop = static_cast<network::default_multiplexer&>(system.middleman().backend());
  return caf::make_counted<Scribe>(loop, socket, std::move(session));
}

caf::actor broker_of(caf::actor_system& system) {
  return system.middleman().named_broker<caf::io::basp_broker>(caf::atom("BASP"));
}

}  // namespace

void serve_remotely(caf::event_based_actor& owner, std::shared_ptr<Session> session) {
  caf::io::scribe_ptr scribe = scribe_for(owner.system(), std::move(session));
  if (!scribe) return;
  owner.anon_send(broker_of(owner.system()), caf::publish_atom::value, std::move(scribe), kAnyPort,
                  caf::actor_cast<caf::strong_actor_ptr>(&owner), std::set<std::string>());
}

void reach_remotely(caf::event_based_actor& owner, std::shared_ptr<Session> session,
                    const std::function<void(caf::actor)>& then) {
  caf::io::scribe_ptr scribe = scribe_for(owner.system(), std::move(session));
  if (!scribe) return then(nullptr);
  owner
      .request(broker_of(owner.system()), caf::infinite, caf::connect_atom::value,
               std::move(scribe), kAnyPort)
      .then(
          [then](const caf::node_id&, caf::strong_actor_ptr& actor, const std::set<std::string>&) {
            then(caf::actor_cast<caf::actor>(std::move(actor)));
          },
          [then](const caf::error&) { then(nullptr); });
}

}  // namespace understudy::engine
