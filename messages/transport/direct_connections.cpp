#include "messages/transport/direct_connections.hpp"

#include <fmt/core.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <array>
#include <cstring>
#include <sstream>

#include "messages/protocol/envelope.hpp"

namespace understudy::engine {
namespace {

// A worker is at most one round ahead of its peer, and two frames fit in a socket's buffers.
constexpr std::size_t kMostFrameBytes = std::size_t{32} << 10U;
// The lower worker dials first, so that a pair usually has one connection.
constexpr std::uint32_t kSendsBeforeDialling = 16;
constexpr std::uint32_t kSendsBetweenDials = 4096;

/// A frame is this, and then an envelope.
using FrameSize = std::uint64_t;

std::size_t payload_bytes(const Delivery& delivery) {
  std::size_t bytes = delivery.head.size();
  for (const Batch& batch : delivery.batches) bytes += batch.payload.size();
  return bytes;
}

void control(const Descriptor& set, int operation, const Descriptor& member, std::uint32_t events,
             void* tag) {
  epoll_event event{events, {.ptr = tag}};
  if (::epoll_ctl(set.get(), operation, member.get(), &event) != 0) {
    throw_errno("cannot watch a connection");
  }
}

}  // namespace

std::string direct_label(Address dialler, Address listener) {
  return fmt::format("{}x{}x{}x{}", dialler.worker.value, dialler.attempt.value,
                     listener.worker.value, listener.attempt.value);
}

std::optional<std::pair<Address, Address>> parse_direct_label(const std::string& label) {
  std::istringstream text(label);
  std::pair<Address, Address> ends;
  char between = 0;
  text >> ends.first.worker.value >> between >> ends.first.attempt.value >> between >>
      ends.second.worker.value >> between >> ends.second.attempt.value;
  return text ? std::optional(ends) : std::nullopt;
}

DirectConnections::~DirectConnections() {
  if (!watcher_.joinable()) return;
  ::eventfd_write(closing_.get(), 1);
  watcher_.join();
}

void DirectConnections::start_watcher() {
  sockets_ = Descriptor(::epoll_create1(EPOLL_CLOEXEC));
  watched_ = Descriptor(::epoll_create1(EPOLL_CLOEXEC));
  closing_ = Descriptor(::eventfd(0, EFD_CLOEXEC));
  control(watched_, EPOLL_CTL_ADD, closing_, EPOLLIN, nullptr);
  control(watched_, EPOLL_CTL_ADD, sockets_, EPOLLONESHOT, this);
  watcher_ = std::thread([this] {
    for (epoll_event event{};;) {
      if (::epoll_wait(watched_.get(), &event, 1, -1) != 1) continue;
      if (event.data.ptr == nullptr) return;
      callbacks_.wake();
    }
  });
}

void DirectConnections::watch() {
  if (!connections_.empty())
    control(watched_, EPOLL_CTL_MOD, sockets_, EPOLLIN | EPOLLONESHOT, this);
}

void DirectConnections::add(Address peer, std::shared_ptr<Session> session) {
  if (!watcher_.joinable()) start_watcher();
  session->read_ahead();
  Connection& added = connections_.emplace_back(
      Connection{peer, std::move(session), std::vector<char>(kMostFrameBytes)});
  control(sockets_, EPOLL_CTL_ADD, added.session->socket(), EPOLLIN, &added);
  Connection*& used = peers_[peer.worker].connection;
  if (used == nullptr || used->peer < peer) used = &added;
}

bool DirectConnections::send(Address to, const PeerMessage& message) {
  if (payload_bytes(std::get<Delivery>(message.body)) > kMostFrameBytes) return false;
  Peer& peer = peers_[to.worker];
  if (peer.connection == nullptr || peer.connection->peer != to) {
    consider_dialling(to, peer);
    return false;
  }
  const std::vector<char> envelope = encode(message);
  const FrameSize size = sizeof(FrameSize) + envelope.size();
  if (size > kMostFrameBytes) return false;
  frame_.resize(size);
  std::memcpy(frame_.data(), &size, sizeof size);
  std::ranges::copy(envelope, frame_.begin() + sizeof size);
  if (peer.connection->session->write(std::as_bytes(std::span(frame_))) == size) return true;
  drop(*peer.connection);
  return false;
}

void DirectConnections::consider_dialling(Address to, Peer& peer) {
  const std::uint32_t due = kSendsBeforeDialling * (self_.worker < to.worker ? 1 : 16);
  if (++peer.sent_by_link % kSendsBetweenDials != due) return;
  if (!peer.dialled && dialled_ == most_dialled_) return;
  dialled_ += std::exchange(peer.dialled, true) ? 0 : 1;
  callbacks_.dial(to);
}

bool DirectConnections::receive() {
  if (connections_.empty()) return false;
  std::array<epoll_event, 16> events{};
  const int ready = ::epoll_wait(sockets_.get(), events.data(), events.size(), 0);
  for (const epoll_event& event : std::span(events).first(std::max(ready, 0))) {
    auto& connection = *static_cast<Connection*>(event.data.ptr);
    if (!read(connection)) drop(connection);
  }
  return ready > 0;
}

// Returns false if the connection has ended.
bool DirectConnections::read(Connection& connection) {
  auto& [peer, session, buffer, filled] = connection;
  for (bool more = true; more;) {
    const auto count = session->read(std::as_writable_bytes(std::span(buffer)).subspan(filled));
    if (!count) return false;
    filled += *count;
    more = *count != 0 && session->has_read_ahead();
    for (FrameSize size = 0; filled >= sizeof size; filled -= size) {
      std::memcpy(&size, buffer.data(), sizeof size);
      if (size < sizeof size || size > kMostFrameBytes) return false;
      if (size > filled) break;
      const std::span envelope = std::span(buffer).subspan(sizeof size, size - sizeof size);
      callbacks_.on_message(std::get<PeerMessage>(decode(envelope)));
      std::memmove(buffer.data(), buffer.data() + size, filled - size);
    }
  }
  return true;
}

void DirectConnections::drop(Connection& connection) {
  const WorkerId worker = connection.peer.worker;
  Peer& peer = peers_[worker];
  if (peer.connection == &connection) peer = {.dialled = peer.dialled};
  control(sockets_, EPOLL_CTL_DEL, connection.session->socket(), 0, nullptr);
  connections_.remove_if([&](const Connection& one) { return &one == &connection; });
  callbacks_.on_break(worker);
}

}  // namespace understudy::engine
