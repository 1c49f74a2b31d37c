#include "messages/transport/links.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/words.hpp"
#include "messages/transport/remoting.hpp"

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::HandshakeResult)

namespace understudy::engine {
namespace {

using namespace std::chrono_literals;
using RedialAtom = caf::atom_constant<caf::atom("redial")>;
using OverdueAtom = caf::atom_constant<caf::atom("overdue")>;
using HeartbeatAtom = caf::atom_constant<caf::atom("heartbeat")>;

// The dial number of a connection for which no peer is waiting, such as one that the other end
// opened.
constexpr std::uint64_t kNoDial = 0;

constexpr Seconds kTimeForBusyPeer = 10min;

// On a busy machine, many simultaneous handshakes are slow.
Seconds dial_timeout(Seconds waited) { return std::clamp<Seconds>(waited, 2s, 10s); }

// Heartbeats find a lost host. The link itself must outlast a peer that is too busy to read it.
void allow_for_busy_peer(const Session& session, Seconds timeout) {
  break_when_silent(session.socket(), std::max<Seconds>(4 * timeout, 60s));
}

auto in_microseconds(Seconds duration) {
  return std::chrono::duration_cast<std::chrono::microseconds>(duration);
}

}  // namespace

Links::Links(caf::event_based_actor* owner, Endpoint self, Seconds timeout, Listener listener)
    : owner_(owner), self_(std::move(self)), timeout_(timeout), listener_(std::move(listener)) {
  owner_->set_down_handler([this](caf::down_msg& down) { on_down(down.source); });
}

caf::message_handler Links::handlers() {
  return {
      [this](const std::vector<char>& bytes) { on_bytes(bytes); },
      [this](Envelope& envelope) { listener_.on_envelope(std::move(envelope)); },
      [this](std::uint64_t dial, HandshakeResult& result) {
        on_handshake(dial, std::move(result));
      },
      [this](HeartbeatAtom, std::uint32_t from) { on_heartbeat(ProcessId(from)); },
      [this](RedialAtom, std::uint64_t number) {
        if (Peer* peer = dialled(number)) dial(*peer);
      },
      [this](OverdueAtom, std::uint64_t number) {
        Peer* peer = dialled(number);
        if (peer == nullptr) return;
        // Its connector has answered, so it is there, and the greeting waits behind its other work.
        const bool busy = peer->greeted || !peer->session.expired();
        if (!busy || Clock::now() - peer->dialled_at > kTimeForBusyPeer) return give_up_dial(*peer);
        owner_->delayed_send(owner_, in_microseconds(dial_timeout(peer->waited)),
                             OverdueAtom::value, number);
      },
  };
}

Connector& Links::connector() {
  if (connector_) return *connector_;
  handle_->open(caf::actor_cast<caf::actor>(owner_));
  return connector_.emplace(timeout_);
}

const Endpoint& Links::listen(const Key& key, const std::string& host, PortRange ports,
                              const std::string& root_host) {
  Descriptor socket = listen_on(host, ports);
  key_ = key;
  root_host_ = root_host;
  self_.port = near_end(socket).port;
  self_.host = is_wildcard(host) ? "" : host;
  connector().accept_on(std::move(socket), {key}, on_accepted());
  return self_;
}

int Links::listen_for_children() {
  LocalListener listener;
  dialling_ = std::move(listener.dialling);
  connector().accept_on(std::move(listener.accepting), {}, on_accepted());
  return dialling_.get();
}

void Links::link_to_parent(const Endpoint& parent, Descriptor dialling) {
  dialling_ = std::move(dialling);
  parent_ = parent.process;
  dial(peers_[parent.process] = Peer{parent});
}

Connector::Answer Links::on_accepted() const {
  return [handle = handle_](HandshakeResult result) {
    if (result.session) handle->send(kNoDial, std::move(result));
  };
}

void Links::accept_on(Descriptor socket, std::vector<Key> keys,
                      std::function<void(const HandshakeResult&)> on_refused) {
  on_refused_ = std::move(on_refused);
  start_heartbeats(timeout_);
  connector().accept_on(std::move(socket), std::move(keys), [this](HandshakeResult result) {
    const std::string label = result.session ? result.session->label() : "";
    if (const auto node = number_in<std::uint32_t>(label)) {
      return heartbeats_->add(ProcessId(*node), std::move(result.session));
    }
    if (result.session) allow_for_busy_peer(*result.session, timeout_);
    if (result.session || result.refusal != Refusal::kNoAnswer) {
      handle_->send(kNoDial, std::move(result));
    }
  });
}

// If the dial fails, the heartbeats on the link itself remain.
void Links::add_heartbeats(const Session& session, const Key& key, Seconds timeout) {
  allow_for_busy_peer(session, timeout);
  start_heartbeats(timeout);
  const HostPort root = far_end(session.socket());
  if (root.host.empty()) return;
  connector().dial(resolve(root).front(), key.labelled(std::to_string(self_.process.value)), 10s,
                   [this](HandshakeResult result) {
                     if (result.session) heartbeats_->add(kRootProcess, std::move(result.session));
                   });
}

void Links::start_heartbeats(Seconds timeout) {
  constexpr int kBeatsPerTimeout = 20;
  heartbeats_.emplace(
      std::max<Seconds>(timeout / kBeatsPerTimeout, 2ms),
      [handle = handle_](ProcessId from) { handle->send(HeartbeatAtom::value, from.value); });
}

void Links::on_heartbeat(ProcessId from) {
  const auto found = peers_.find(from);
  if (found == peers_.end() || !found->second.actor) return;
  beating_ = from;
  listener_.on_envelope(NodeMessage(node::Beat{}));
  beating_.reset();
}

void Links::expect(const Endpoint& peer) {
  const auto [entry, first] = peers_.try_emplace(peer.process, Peer{peer});
  Peer& known = entry->second;
  if (peer.incarnation < known.endpoint.incarnation) return;
  const bool dialler = peer.incarnation < self_.incarnation;
  const bool moved = dialler && peer.port != known.endpoint.port;
  if (!first && !moved && peer.incarnation == known.endpoint.incarnation) return;
  known = Peer{peer};
  if (dialler && peer.port != 0) dial(known);
}

void Links::join(std::shared_ptr<Session> session) {
  Peer& root = peers_[kRootProcess] = Peer{.endpoint = {kRootProcess}, .dial = ++dials_};
  greet(root, std::move(session));
}

void Links::attach(ProcessId process, caf::actor actor) {
  peers_[process] = Peer{.endpoint = {process}, .actor = std::move(actor)};
}

// The entry stays, so that a late greeting from the dead process is refused.
void Links::forget(ProcessId process) {
  Peer& peer = peers_[process];
  peer = Peer{.endpoint = {process, peer.endpoint.incarnation}, .forgotten = true};
}

void Links::close() {
  handle_->close();
  connector_.reset();
  heartbeats_.reset();
  peers_.clear();
}

void Links::send(ProcessId to, Envelope envelope) {
  const auto found = peers_.find(to);
  if (found == peers_.end()) return;
  Peer& peer = found->second;
  if (!peer.actor) {
    if (peer.greeted) peer.held.push_back(std::move(envelope));
    return;
  }
  if (peer.actor.node() == owner_->node()) {
    owner_->send(peer.actor, std::move(envelope));
    return;
  }
  transmit(peer.actor, envelope);
}

void Links::transmit(const caf::actor& to, const Envelope& envelope) {
  std::vector<char> bytes = encode(envelope);
  traffic_ = {traffic_.messages + 1, traffic_.bytes + bytes.size()};
  owner_->send(to, std::move(bytes));
}

std::optional<ProcessId> Links::sender() const {
  if (beating_) return beating_;
  for (const auto& [process, peer] : peers_) {
    if (peer.actor && peer.actor == owner_->current_sender()) return process;
  }
  return std::nullopt;
}

void Links::cut() const {
  for (const std::weak_ptr<Session>& known : sessions_) {
    if (const auto session = known.lock()) session->shut_down();
  }
}

SocketAddress Links::address_of(const Endpoint& peer) const {
  return resolve({peer.host.empty() ? root_host_ : peer.host, peer.port}).front();
}

void Links::dial_labelled(ProcessId process, const std::string& label) {
  const auto found = peers_.find(process);
  if (found == peers_.end() || !found->second.actor) return;
  connector().dial(address_of(found->second.endpoint), key_.value().labelled(label), 10s,
                   on_accepted());
}

void Links::dial(Peer& peer) {
  peer.dial = ++dials_;
  peer.dialled_at = Clock::now();
  const Seconds max_wait = dial_timeout(peer.waited);
  owner_->delayed_send(owner_, in_microseconds(max_wait), OverdueAtom::value, peer.dial);
  if (peer.endpoint.process == parent_) {
    Descriptor socket = connect_locally(dialling_);
    return socket ? greet(peer, Session::of_local(std::move(socket))) : give_up_dial(peer);
  }
  connector().dial(address_of(peer.endpoint), key_.value(), max_wait,
                   [handle = handle_, number = peer.dial](HandshakeResult result) {
                     handle->send(number, std::move(result));
                   });
}

void Links::on_handshake(std::uint64_t dial, HandshakeResult result) {
  if (dial == kNoDial && !result.session) return on_refused_(result);
  if (dial == kNoDial) {
    remember(result.session);
    if (listener_.on_labelled && !result.session->label().empty()) {
      return listener_.on_labelled(std::move(result.session));
    }
    return serve_remotely(*owner_, std::move(result.session));
  }
  Peer* peer = dialled(dial);
  if (peer == nullptr) return;
  result.session ? greet(*peer, std::move(result.session)) : give_up_dial(*peer);
}

void Links::greet(Peer& peer, std::shared_ptr<Session> session) {
  remember(session);
  peer.session = session;
  reach_remotely(*owner_, std::move(session), [this, number = peer.dial](caf::actor actor) {
    Peer* reached = dialled(number);
    if (reached == nullptr) return;
    // This process may itself have taken over the port of one that has ended.
    if (!actor || actor.node() == owner_->node()) return give_up_dial(*reached);
    reached->greeted = std::move(actor);
    owner_->monitor(reached->greeted);
    transmit(reached->greeted, Hello{self_, reached->endpoint.incarnation, false});
  });
}

// No dial counts for more than its timeout, so that time while the run was suspended is ignored.
void Links::give_up_dial(Peer& peer) {
  // CAF takes no second connection to a process while it has one.
  if (const auto session = peer.session.lock()) session->shut_down();
  peer.actor = nullptr;
  peer.greeted = nullptr;
  peer.held.clear();
  peer.session.reset();
  peer.dial = ++dials_;
  if (!is_worker_process(self_.process)) return listener_.on_lost(peer.endpoint.process);
  const Seconds pause = std::clamp<Seconds>(peer.waited, 1ms, 1s);
  peer.waited +=
      pause + std::min<Seconds>(Clock::now() - peer.dialled_at, dial_timeout(peer.waited));
  owner_->delayed_send(owner_, in_microseconds(pause), RedialAtom::value, peer.dial);
  // A frozen peer is replaced well before either of these.
  if (peer.endpoint.node != self_.node && peer.waited > std::max<Seconds>(2 * timeout_, 4s)) {
    peer.waited = 1s;
    listener_.on_unreachable(peer.endpoint);
  } else if (peer.waited > std::max<Seconds>(4 * timeout_, 60s)) {
    throw std::runtime_error(peer.endpoint.process == parent_
                                 ? "its supervisor does not answer"
                                 : "another process of the run does not answer on port " +
                                       std::to_string(peer.endpoint.port));
  }
}

Links::Peer* Links::dialled(std::uint64_t dial) {
  for (auto& [process, peer] : peers_) {
    if (peer.dial == dial) return &peer;
  }
  return nullptr;
}

void Links::remember(const std::shared_ptr<Session>& session) {
  // Within one host nothing is lost on the way, so a peer that reads nothing is busy or frozen.
  const Descriptor& socket = session->socket();
  if (near_end(socket).host == far_end(socket).host) break_when_silent(socket, kTimeForBusyPeer);
  std::erase_if(sessions_, [](const std::weak_ptr<Session>& known) { return known.expired(); });
  sessions_.push_back(session);
}

void Links::on_bytes(const std::vector<char>& bytes) {
  traffic_ = {traffic_.messages + 1, traffic_.bytes + bytes.size()};
  const auto sender = caf::actor_cast<caf::actor>(owner_->current_sender());
  Envelope envelope = decode(bytes);
  if (const auto* hello = std::get_if<Hello>(&envelope)) return on_hello(*hello, sender);
  listener_.on_envelope(std::move(envelope));
}

void Links::on_hello(const Hello& hello, caf::actor sender) {
  if (hello.to != self_.incarnation) return;
  expect(hello.from);
  Peer& peer = peers_.at(hello.from.process);
  if (peer.endpoint.incarnation != hello.from.incarnation || peer.forgotten) return;
  if (hello.answer && !peer.actor && !peer.greeted) return;
  std::vector<Envelope> held = std::move(peer.held);
  peer = {.endpoint = hello.from, .actor = std::move(sender)};
  if (!hello.answer) {
    if (!is_worker_process(hello.from.process)) owner_->monitor(peer.actor);
    send(hello.from.process, Hello{self_, hello.from.incarnation, true});
  }
  for (Envelope& envelope : held) send(hello.from.process, std::move(envelope));
  listener_.on_up(hello.from.process);
}

// One actor may be both a peer and the listener on the old port of another.
void Links::on_down(const caf::actor_addr& source) {
  for (auto& [process, peer] : peers_) {
    const caf::actor& reached = peer.actor ? peer.actor : peer.greeted;
    if (!reached || reached != source) continue;
    if (peer.dial == 0) peer.dialled_at = Clock::now();
    give_up_dial(peer);
  }
}

}  // namespace understudy::engine
