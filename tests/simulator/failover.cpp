#include "tests/simulator/failover.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "tests/simulator/violation.hpp"

namespace understudy::engine::simulation {

FailoverWorld::FailoverWorld(std::uint64_t seed, std::function<void(const std::string&)> print)
    : random_(mix(seed, 1)),
      print_(std::move(print)),
      fails_over_(!random_.one_in(12)),
      has_one_fault_(random_.one_in(2)) {}

std::set<std::string> FailoverWorld::run() {
  // An earlier launch has ended here, or has died, and the nodes may come before the root.
  const bool has_history = random_.one_in(3);
  if (has_history) {
    generations_[0] = {.holder = ++last_holder_,
                       .term = Seconds(1),
                       .state = random_.pick({LeaseState::kHeld, LeaseState::kSucceeded}),
                       .fails_over = true};
  }
  Host& first = hosts_.emplace_back();
  for (std::uint32_t count = random_.between(2, 4); count > 0; --count) add_host(true);
  const Microseconds start = random_.below(2 * kTerm);
  if (has_history && generations_[0].has_ended()) {
    // A launch fails before it opens the run, and withdraws its lease.
    agenda_.at(start / 4, [this] { generations_[1] = {1, ++last_holder_, 0, Seconds(1)}; });
    agenda_.at(start / 2, [this] { generations_.erase(1); });
  }
  agenda_.at(start, [&] {
    require(generations_.size() == (has_history ? 1 : 0), "a node is quicker than the user's root");
    first.holder = ++last_holder_;
    const LeaseTerms lease{generations_.size(), first.holder, 0, Seconds(1), {}, fails_over_};
    generations_[lease.generation] = lease;
    has_begun_ = true;
    lead(first, lease);
  });
  for (std::uint32_t count = has_one_fault_ ? 1 : random_.between(2, 7); count > 0; --count) {
    const Microseconds span = (has_one_fault_ ? 1 : 10) * kTerm;
    agenda_.at(start + kTerm + random_.below(span), [this] { strike(); });
  }

  while (!agenda_.empty() && agenda_.now() < 80 * kTerm) {
    agenda_.run_next();
    if (end_ && generations_.empty() && agenda_.now() > 30 * kTerm) break;
  }
  const auto is_left = [](const Host& host) { return host.role != Host::Role::kGone; };
  require(end_ || !fails_over_ || std::ranges::none_of(hosts_, is_left),
          "the run does not end although a host is left");
  require(end_ != LeaseState::kSucceeded || published_, "the run succeeds without an output");
  return reached_;
}

void FailoverWorld::note(const Host& host, const std::string& what) {
  reached_.insert("lease: " + what);
  if (print_) print_(fmt::format("{:9.3f} host {}: {}", now().count(), host.number, what));
}

void FailoverWorld::later(Host& host, Microseconds delay, Step step) {
  agenda_.after(delay, [this, &host, turn = host.turn, step = std::move(step)]() mutable {
    if (host.turn != turn) return;
    if (host.frozen_until <= agenda_.now()) return step();
    later(host, host.frozen_until - agenda_.now(), std::move(step));
  });
}

// The worst moment is after a host has decided on a write, and before it has sent it.
void FailoverWorld::perhaps_freeze(Host& host, std::uint32_t odds) {
  if (has_one_fault_ || !random_.one_in(odds)) return;
  host.was_struck = true;
  host.frozen_until = agenda_.now() + random_.below(12 * kTerm);
}

void FailoverWorld::ask(Host& host, Step at_store, std::function<void(bool)> then) {
  later(host, random_.below(kLongestDelay),
        [this, &host, at_store = std::move(at_store), then = std::move(then)] {
          bool answered = !store_is_down_ && !host.lacks_store;
          const std::size_t generations = generations_.size();
          if (answered) at_store();
          if (generations_.size() > generations && std::exchange(loses_next_create_reply_, false))
            answered = false;
          later(host, random_.below(kLongestDelay), [then, answered] { then(answered); });
        });
}

void FailoverWorld::ask_until_done(Host& host, const Step& at_store, const Step& then) {
  perhaps_freeze(host, 16);
  ask(host, at_store, [this, &host, at_store, then](bool answered) {
    if (answered) return then();
    later(host, kTerm / 4, [this, &host, at_store, then] {
      if_held(host, [this, &host, at_store, then] { ask_until_done(host, at_store, then); });
    });
  });
}

LeaseView FailoverWorld::view() const {
  if (generations_.empty()) return {};
  const LeaseTerms& newest = generations_.rbegin()->second;
  const auto cut_off = std::ranges::count_if(
      cut_off_, [&](const auto& report) { return report.first == newest.holder; });
  return {newest, generations_.contains(newest.generation - 1), stop_,
          static_cast<std::uint32_t>(cut_off)};
}

void FailoverWorld::look(Host& host, ViewHandler then, Step on_error) {
  const auto seen = std::make_shared<LeaseView>();
  ask(
      host, [this, seen] { *seen = view(); },
      [seen, then = std::move(then), on_error = std::move(on_error)](bool answered) {
        answered ? then(*seen) : on_error();
      });
}

void FailoverWorld::create(Host& host, const LeaseTerms& lease) {
  const std::optional<LeaseTerms> before = view().newest;
  if (!generations_.emplace(lease.generation, lease).second) {
    if (generations_.at(lease.generation).holder != lease.holder) note(host, "loses a race");
    return;
  }
  if (!before || before->generation + 1 != lease.generation) return;
  if (before->holder != lease.holder) {
    const Host* root = holder_of(before->holder);
    const bool may_be_outnumbered = !has_one_fault_ && before->state == LeaseState::kVacant;
    require(root == nullptr || root->was_struck || may_be_outnumbered,
            "a host that is well loses the lease");
    require(fails_over_ || !has_begun_, "a run fails over although that is switched off");
  }
  if (lease.has_ended() && !end_) end_ = lease.state;
}

FailoverWorld::Host& FailoverWorld::add_host(bool expects_root) {
  Host& host = hosts_.emplace_back();
  host.number = static_cast<int>(hosts_.size()) - 1;
  host.standing.deference = Seconds(expects_root ? 6 : 1);
  search(host, std::nullopt);
  return host;
}

FailoverWorld::Host* FailoverWorld::holder_of(std::uint64_t holder) {
  const auto found = std::ranges::find(hosts_, holder, &Host::holder);
  return found != hosts_.end() ? &*found : nullptr;
}

void FailoverWorld::expect_new_root_within(double terms) {
  if (!has_one_fault_ || !fails_over_) return;
  const auto limit = static_cast<Microseconds>(terms * kTerm);
  agenda_.after(limit, [this, claims = claims_] {
    require(claims_ > claims || end_, "the run is without a root for too long");
  });
}

void FailoverWorld::strike() {
  const auto root = std::ranges::find(hosts_, Host::Role::kRoot, &Host::role);
  Host& any = hosts_[random_.below(hosts_.size())];
  const Microseconds length = kTerm / 2 + random_.below(8 * kTerm);
  switch (random_.below(has_one_fault_ ? 3 : 7)) {
    case 0:
    case 1:
      if (root != hosts_.end()) strike_root(*root);
      if (random_.one_in(2)) add_host(false);
      return;
    case 2:
      // One node loses its root first, and so watches a lease that cannot be renewed.
      if (any.role != Host::Role::kNode) return;
      note(any, "the store is down");
      any.lacks_peers = true;
      agenda_.after(kTerm + kTerm / 2, [this] { store_is_down_ = true; });
      agenda_.after(length + 2 * kTerm, [this] { store_is_down_ = false; });
      agenda_.after(length + 4 * kTerm, [&any] { any.lacks_peers = false; });
      return;
    case 3:
      note(any, "a stop is requested");
      if (!generations_.empty()) stop_ = StopRequest::kAtBarrier;
      return;
    case 4:
      note(any, "any host dies");
      any.was_struck = true;
      take_role(any, Host::Role::kGone);
      return;
    default:
      // Freezing a host for long at any step is what makes two would-be roots overlap.
      for (Host& host : hosts_) {
        if (!random_.one_in(2)) continue;
        host.was_struck = true;
        host.frozen_until = agenda_.now() + 2 * length;
      }
  }
}

void FailoverWorld::strike_root(Host& root) {
  const Microseconds length = 4 * kTerm + random_.below(8 * kTerm);
  root.was_struck = true;
  loses_next_create_reply_ = random_.one_in(3);
  switch (random_.below(6)) {
    case 0:
      note(root, "the root is killed");
      root.port_is_closed = true;
      take_role(root, Host::Role::kGone);
      return expect_new_root_within(1.05);
    case 1:
      note(root, "the root dies in silence");
      take_role(root, Host::Role::kGone);
      return expect_new_root_within(3);
    case 2:
      note(root, "the root freezes");
      root.frozen_until = agenda_.now() + length;
      return expect_new_root_within(3);
    case 3:
      note(root, "the root hands over");
      if (!root.is_open || root.is_ending || store_is_down_ || root.lacks_store) return;
      if (still_holds(view(), root.lease))
        generations_[root.lease.generation].state = LeaseState::kVacant;
      for (Host& host : hosts_) {
        if (host.role == Host::Role::kNode && host.root == &root) search(host, root.holder);
      }
      take_role(root, Host::Role::kGone);
      return expect_new_root_within(0.8);
    default:
      root.lacks_peers = true;
      root.lacks_store = random_.one_in(2);
      note(root, root.lacks_store ? "the root is cut off" : "the root reaches only the store");
      agenda_.after(length, [&root] { root.lacks_peers = root.lacks_store = false; });
      return expect_new_root_within(3);
  }
}

}  // namespace understudy::engine::simulation
