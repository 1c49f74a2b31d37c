#include "messages/links.hpp"

#include <caf/io/middleman_actor.hpp>
#include <caf/openssl/manager.hpp>
#include <caf/openssl/publish.hpp>

#include <algorithm>
#include <stdexcept>

#include "messages/connections.hpp"
#include "messages/overloaded.hpp"

namespace understudy::engine {
namespace {

using namespace std::chrono_literals;
using Duration = std::chrono::duration<double>;
using RedialAtom = caf::atom_constant<caf::atom("redial")>;

constexpr const char* kLoopback = "127.0.0.1";

Envelope by_reference(Envelope envelope) {
  auto* letter = std::get_if<Letter>(&envelope);
  auto* delivery = letter != nullptr ? std::get_if<Delivery>(&letter->body) : nullptr;
  if (delivery == nullptr) return envelope;
  const std::optional<SharedLocation> location = BatchPool::locate(delivery->batch.payload);
  if (!location) return envelope;
  delivery->batch.payload = {};
  return SharedLetter{std::move(*letter), *location};
}

}  // namespace

Links::Links(caf::event_based_actor* owner, Endpoint self, Duration patience, Listener listener)
    : owner_(owner), self_(self), patience_(patience), listener_(std::move(listener)) {
  owner_->set_down_handler([this](caf::down_msg& down) { on_down(down.source); });
}

caf::message_handler Links::handlers() {
  return {
      [this](const std::vector<char>& bytes) { on_bytes(bytes); },
      [this](Envelope& envelope) { listener_.on_envelope(std::move(envelope)); },
      [this](RedialAtom, std::uint64_t number) {
        Peer* peer = dialled(number);
        if (peer == nullptr) return;
        // CAF would make a new dial wait for the connection that has stalled.
        shut_down_connections({peer->endpoint.port});
        dial(*peer);
      },
  };
}

const Endpoint& Links::listen() {
  const auto port = caf::openssl::publish(caf::actor_cast<caf::actor>(owner_), 0, kLoopback);
  if (!port) {
    throw std::runtime_error("cannot listen on loopback: " + owner_->system().render(port.error()));
  }
  self_.port = *port;
  return self_;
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

void Links::attach(ProcessId process, caf::actor actor) {
  peers_[process] = Peer{.endpoint = {process}, .actor = std::move(actor)};
}

// The entry stays, so that a late greeting from the dead process is refused.
void Links::forget(ProcessId process) {
  Peer& peer = peers_[process];
  peer = Peer{.endpoint = {process, peer.endpoint.incarnation}, .forgotten = true};
}

void Links::send(ProcessId to, Envelope envelope) {
  const auto found = peers_.find(to);
  if (found == peers_.end() || !found->second.actor) return;
  const Peer& peer = found->second;
  if (peer.actor.node() == owner_->node()) {
    owner_->send(peer.actor, std::move(envelope));
  } else {
    owner_->send(peer.actor,
                 encode(peer.shares_memory ? by_reference(std::move(envelope)) : envelope));
  }
}

Directory Links::directory() const {
  Directory directory;
  for (const auto& [process, peer] : peers_) directory.endpoints.push_back(peer.endpoint);
  return directory;
}

void Links::cut() {
  std::set<std::uint16_t> ports{self_.port};
  for (const Endpoint& endpoint : directory().endpoints) ports.insert(endpoint.port);
  shut_down_connections(ports);
}

void Links::dial(Peer& peer) {
  if (peer.waited > patience_) {
    throw std::runtime_error("another process of the run does not answer on port " +
                             std::to_string(peer.endpoint.port));
  }
  peer.actor = nullptr;
  const Duration timeout = std::max<Duration>(peer.waited, 2s);
  const std::uint64_t number = dial_later(peer, timeout);
  const auto retry = [this, number, timeout] {
    if (Peer* failed = dialled(number)) {
      failed->waited -= timeout;
      dial_later(*failed, std::clamp<Duration>(failed->waited, 2ms, 1s));
    }
  };
  owner_
      ->request(owner_->system().openssl_manager().actor_handle(), caf::infinite,
                caf::connect_atom::value, std::string(kLoopback), peer.endpoint.port)
      .then(
          [this, number, retry](const caf::node_id&, caf::strong_actor_ptr& actor,
                                const std::set<std::string>&) {
            Peer* connected = dialled(number);
            if (connected == nullptr) return;
            if (!actor) return retry();
            connected->actor = caf::actor_cast<caf::actor>(std::move(actor));
            owner_->monitor(connected->actor);
            send(connected->endpoint.process, Hello{self_, connected->endpoint.incarnation, false});
          },
          [retry](const caf::error&) { retry(); });
}

// Waits are added up rather than read off a clock, which would run on while the run is suspended.
std::uint64_t Links::dial_later(Peer& peer, Duration delay) {
  peer.dial = ++dials_;
  peer.waited += delay;
  owner_->delayed_send(owner_, std::chrono::duration_cast<std::chrono::microseconds>(delay),
                       RedialAtom::value, peer.dial);
  return peer.dial;
}

Links::Peer* Links::dialled(std::uint64_t dial) {
  for (auto& [process, peer] : peers_) {
    if (peer.dial == dial) return &peer;
  }
  return nullptr;
}

void Links::on_bytes(const std::vector<char>& bytes) {
  const auto sender = caf::actor_cast<caf::actor>(owner_->current_sender());
  Envelope envelope = decode(bytes);
  std::visit(Overloaded{
                 [&](Hello& hello) { on_hello(hello, sender); },
                 [&](SharedLetter& shared) { on_shared(std::move(shared), sender); },
                 [&](CannotMap& failed) { on_cannot_map(failed, sender); },
                 [&](auto& /*other*/) { listener_.on_envelope(std::move(envelope)); },
             },
             envelope);
}

void Links::on_hello(const Hello& hello, caf::actor sender) {
  if (hello.to != self_.incarnation) return;
  expect(hello.from);
  Peer& peer = peers_.at(hello.from.process);
  if (peer.endpoint.incarnation != hello.from.incarnation || peer.forgotten) return;
  if (hello.answer && !peer.actor) return;
  peer = {.endpoint = hello.from, .actor = std::move(sender), .shares_memory = peer.shares_memory};
  if (!hello.answer) send(hello.from.process, Hello{self_, hello.from.incarnation, true});
  listener_.on_up(hello.from.process);
}

void Links::on_shared(SharedLetter shared, const caf::actor& sender) {
  std::optional<Payload> payload = memory_.read(shared.letter.from, shared.location);
  if (!payload) {
    owner_->send(sender, encode(CannotMap{shared.location}));
    return;
  }
  std::get<Delivery>(shared.letter.body).batch.payload = std::move(*payload);
  listener_.on_envelope(std::move(shared.letter));
}

// A segment that is gone went with its attempt, whose batches nobody needs. One that is here is
// closed to the peer, which from now on gets copies and is greeted so that it asks again.
void Links::on_cannot_map(const CannotMap& failed, const caf::actor& sender) {
  if (!is_own_live_segment(failed.location)) return;
  for (auto& [process, peer] : peers_) {
    if (peer.actor != sender || !std::exchange(peer.shares_memory, false)) continue;
    send(process, Hello{self_, peer.endpoint.incarnation, true});
  }
}

void Links::on_down(const caf::actor_addr& source) {
  for (auto& [process, peer] : peers_) {
    if (!peer.actor || peer.actor != source) continue;
    peer.actor = nullptr;
    dial_later(peer, 1ms);
  }
}

}  // namespace understudy::engine
