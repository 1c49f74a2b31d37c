#include "messages/transport/connector.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace understudy::engine {
namespace {

using namespace std::chrono_literals;

// These limit the descriptors that silent inbound connections can hold.
constexpr auto kInboundTimeout = 10s;
constexpr std::ptrdiff_t kMostInbound = 256;

}  // namespace

Connector::Connector(Seconds timeout)
    : timeout_(timeout), wake_event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!wake_event_) throw_errno("cannot create an eventfd");
  thread_ = std::thread([this] { work(); });
}

Connector::~Connector() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  wake();
  thread_.join();
}

void Connector::accept_on(Descriptor socket, std::vector<Key> keys, Answer answer) {
  const std::scoped_lock lock(mutex_);
  new_listening_.push_back({std::move(socket), std::move(keys), std::move(answer)});
  wake();
}

void Connector::dial(const SocketAddress& address, const Key& key, Seconds max_wait,
                     Answer answer) {
  Handshake dial{.answer = std::move(answer), .deadline = Clock::now(), .wants_to_write = true};
  if (Descriptor socket = start_connecting(address)) {
    break_when_silent(socket, timeout_);
    dial.result.session = Session::of_client(std::move(socket), key);
    dial.deadline += std::chrono::duration_cast<Clock::duration>(max_wait);
  } else {
    dial.result.error = {errno, std::generic_category()};
  }
  const std::scoped_lock lock(mutex_);
  new_dials_.push_back(std::move(dial));
  wake();
}

void Connector::wake() const { ::eventfd_write(wake_event_.get(), 1); }

bool Connector::take_requests() {
  eventfd_t count = 0;
  ::eventfd_read(wake_event_.get(), &count);
  const std::scoped_lock lock(mutex_);
  listening_.splice(listening_.end(), new_listening_);
  handshakes_.splice(handshakes_.end(), new_dials_);
  return !closing_;
}

void Connector::work() {
  std::vector<pollfd> watched;
  while (take_requests()) {
    watched = {{wake_event_.get(), POLLIN, 0}};
    Clock::duration wait = 1h;
    for (const Handshake& handshake : handshakes_) {
      const auto& session = handshake.result.session;
      watched.push_back({session ? session->socket().get() : -1,
                         static_cast<short>(handshake.wants_to_write ? POLLOUT : POLLIN), 0});
      wait = std::clamp(handshake.deadline - Clock::now(), Clock::duration(0), wait);
    }
    for (const ListeningSocket& listening : listening_)
      watched.push_back({listening.socket.get(), POLLIN, 0});
    ::poll(watched.data(), watched.size(),
           static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(wait).count()));

    auto next = watched.begin() + 1;
    for (auto handshake = handshakes_.begin(); handshake != handshakes_.end();) {
      const bool ended = advance(*handshake, next++->revents != 0);
      handshake = ended ? handshakes_.erase(handshake) : std::next(handshake);
    }
    for (const ListeningSocket& listening : listening_) {
      if (next++->revents != 0) admit(listening);
    }
  }
}

void Connector::admit(const ListeningSocket& listening) {
  if (listening.keys.empty()) {
    Descriptor local = accept_locally(listening.socket);
    if (local) listening.answer({Session::of_local(std::move(local))});
    return;
  }
  Descriptor socket(
      ::accept4(listening.socket.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket) {
    // The connection stays in the backlog, and would wake this thread again at once.
    const bool no_room = errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM;
    if (no_room && !drop_oldest_inbound()) std::this_thread::sleep_for(20ms);
    return;
  }
  if (std::ranges::count(handshakes_, true, &Handshake::is_inbound) >= kMostInbound) {
    drop_oldest_inbound();
  }
  break_when_silent(socket, timeout_);
  HandshakeResult result{.host = far_end(socket).host};
  result.session = Session::of_server(std::move(socket), listening.keys);
  handshakes_.push_back(
      {std::move(result), listening.answer, Clock::now() + kInboundTimeout, true});
}

bool Connector::drop_oldest_inbound() {
  const auto oldest = std::ranges::find(handshakes_, true, &Handshake::is_inbound);
  if (oldest == handshakes_.end()) return false;
  handshakes_.erase(oldest);
  return true;
}

bool Connector::advance(Handshake& handshake, bool ready) {
  using Advance = Session::Advance;
  HandshakeResult& result = handshake.result;
  Advance progress = handshake.wants_to_write ? Advance::kWantsToWrite : Advance::kWantsToRead;
  if (ready) {
    errno = 0;
    progress = result.session->shake_hands();
    if (progress == Advance::kFailed && errno != 0) result.error = {errno, std::generic_category()};
    result.refusal = result.session->refusal();
  }
  handshake.wants_to_write = progress == Advance::kWantsToWrite;
  const bool ended = progress == Advance::kDone || progress == Advance::kFailed;
  if (!ended && Clock::now() < handshake.deadline) return false;
  if (progress != Advance::kDone) result.session = nullptr;
  handshake.answer(std::move(result));
  return true;
}

}  // namespace understudy::engine
