// What each host of a `FailoverWorld` does, step for step as in runs/cluster.

#include <algorithm>

#include "tests/simulator/failover.hpp"
#include "tests/simulator/violation.hpp"

namespace understudy::engine::simulation {

void FailoverWorld::take_role(Host& host, Host::Role role) {
  if (host.role == Host::Role::kGone) return;
  if (role != Host::Role::kGone && host.standing.lost_root)
    cut_off_.erase({*host.standing.lost_root, host.holder});
  host.role = role;
  host.is_open = false;
  ++host.turn;
}

void FailoverWorld::search(Host& host, std::optional<std::uint64_t> lost_root) {
  take_role(host, Host::Role::kSearching);
  host.standing.lost_root = lost_root;
  host.holder = ++last_holder_;
  host.candidate.emplace(host.holder, host.standing);
  poll(host);
}

void FailoverWorld::poll(Host& host) {
  const auto again = [this, &host] { later(host, kTerm / 16, [this, &host] { poll(host); }); };
  look(
      host,
      [this, &host, again](const LeaseView& seen) {
        Host* root = seen.newest ? holder_of(seen.newest->holder) : nullptr;
        if (root != nullptr && !root->lacks_peers && !host.lacks_peers) {
          if (root->port_is_closed) host.candidate->on_refused(root->holder);
          if (root->is_open && root->frozen_until <= agenda_.now()) {
            take_role(host, Host::Role::kNode);
            host.root = root;
            host.standing = {root->holder, true, host.standing.deference};
            host.heard_at = agenda_.now();
            return serve(host);
          }
        }
        act(host, seen, again);
      },
      [&host, again] {
        host.candidate->on_storage_error();
        again();
      });
}

void FailoverWorld::act(Host& host, const LeaseView& seen, const Step& again) {
  using Next = LeaseCandidate::Step;
  const Next next = host.candidate->on_view(seen, now());
  if (next == Next::kWait) return again();
  if (next == Next::kLeave) return leave(host, seen.newest->state);
  if (next == Next::kReportCutOff) {
    const std::pair report(seen.newest->holder, host.holder);
    return ask(
        host, [this, report] { cut_off_.insert(report); }, [again](bool) { again(); });
  }
  if (next == Next::kLead) {
    note(host, "a lost reply is no defeat");
    return settle(host, *seen.newest, seen, again);
  }
  require(next == Next::kRecordStop || seen.stop == StopRequest::kNone,
          "a stop is taken for a failure");
  const LeaseTerms lease{seen.newest->generation + 1,
                         host.holder,
                         0,
                         seen.newest->term,
                         next == Next::kTakeOver ? LeaseState::kHeld : LeaseState::kStopped,
                         true};
  if (next == Next::kRecordStop) note(host, "a node records the stop");
  perhaps_freeze(host, 4);
  ask(
      host, [this, &host, lease] { create(host, lease); },
      [this, &host, lease, again](bool answered) {
        if (!answered) return again();
        look(
            host,
            [this, &host, lease, again](const LeaseView& now) { settle(host, lease, now, again); },
            again);
      });
}

void FailoverWorld::settle(Host& host, const LeaseTerms& lease, const LeaseView& seen,
                           const Step& again) {
  if (has_won(seen, lease)) return lease.has_ended() ? again() : lead(host, lease);
  if (still_holds(seen, lease)) note(host, "comes too late");
  const auto withdraw = [this, lease] {
    const auto own = generations_.find(lease.generation);
    if (own != generations_.end() && own->second.holder == lease.holder) generations_.erase(own);
  };
  ask(host, withdraw, [again](bool) { again(); });
}

void FailoverWorld::serve(Host& host) {
  const Host& root = *host.root;
  const bool is_linked = !root.lacks_peers && !host.lacks_peers;
  const bool is_root = root.is_open && root.holder == host.standing.lost_root;
  if (is_linked && is_root && root.frozen_until <= agenda_.now()) host.heard_at = agenda_.now();
  const bool has_closed =
      is_linked && !is_root && (root.port_is_closed || root.role != Host::Role::kGone);
  if (has_closed || agenda_.now() - host.heard_at >= kTerm)
    return search(host, host.standing.lost_root);
  later(host, kTerm / 8, [this, &host] { serve(host); });
}

void FailoverWorld::leave(Host& host, LeaseState end) {
  // A node that came too late may have recorded a stop, and will withdraw it.
  require(end_ && (end_ == end || generations_.size() <= 1), "a host leaves a run that goes on");
  note(host, "learns of the end from the lease");
  take_role(host, Host::Role::kGone);
}

std::uint32_t FailoverWorld::hosts_of(const Host& root) const {
  return 1 + static_cast<std::uint32_t>(std::ranges::count_if(hosts_, [&](const Host& host) {
           return host.role == Host::Role::kNode && host.standing.lost_root == root.holder;
         }));
}

void FailoverWorld::lead(Host& host, const LeaseTerms& lease) {
  if (std::ranges::count(hosts_, Host::Role::kRoot, &Host::role) != 0)
    note(host, "two roots at once");
  take_role(host, Host::Role::kRoot);
  host.lease = lease;
  host.is_stopping = host.is_ending = false;
  host.standing.has_taken_part = true;
  renew(host);
  const auto read = [this, &host] { host.manifest = last_manifest_; };
  const auto claim = [this, &host] {
    if (last_manifest_ != host.manifest) return;
    // One that froze just before it sent this has been replaced since, and goes no further.
    require(!end_ || !still_holds(view(), host.lease), "a run that has ended is started again");
    std::erase_if(drafts_, [&](std::uint64_t draft) { return draft < host.lease.generation; });
    host.manifest = ++last_manifest_;
    last_claim_ = host.holder;
    ++claims_;
  };
  ask_until_done(host, read, [this, &host, claim] {
    if_held(host, [this, &host, claim] {
      ask_until_done(host, claim, [this, &host] {
        // It reads the manifests again if the last root has committed in between.
        if (last_claim_ != host.holder) return lead(host, host.lease);
        host.is_open = true;
        work(host);
      });
    });
  });
}

void FailoverWorld::renew(Host& host) {
  const auto again = [this, &host] {
    const auto interval = static_cast<Microseconds>(host.lease.renewal_interval().count() * 1e6);
    later(host, interval - 2 * kLongestDelay, [this, &host] { renew(host); });
  };
  const auto on_view = [this, &host, again](const LeaseView& seen) {
    if (host.is_ending) return;
    if (!still_holds(seen, host.lease)) return depose(host);
    const bool yields = must_yield(seen, hosts_of(host));
    if (yields) {
      note(host, "the root yields");
      require(host.was_struck || !has_one_fault_, "a root yields to one node");
      host.lease.state = LeaseState::kVacant;
    }
    host.is_stopping = seen.stop != StopRequest::kNone;
    ++host.lease.version;
    const auto rewrite = [this, &host, lease = host.lease] {
      if (!host.is_ending) generations_[lease.generation] = lease;
    };
    ask(host, rewrite, [this, &host, yields, again](bool) { yields ? depose(host) : again(); });
  };
  look(host, on_view, again);
}

void FailoverWorld::depose(Host& host) {
  note(host, "a root returns as a node");
  search(host, std::nullopt);
}

void FailoverWorld::if_held(Host& host, const Step& then) {
  look(
      host,
      [this, &host, then](const LeaseView& seen) {
        still_holds(seen, host.lease) ? then() : depose(host);
      },
      [this, &host, then] {
        later(host, kTerm / 4, [this, &host, then] { if_held(host, then); });
      });
}

void FailoverWorld::work(Host& host) {
  if (host.is_stopping) return end(host, LeaseState::kStopped);
  if (commits_ >= kCommits) return publish(host);
  const auto commit = [this, &host] {
    if (last_manifest_ != host.manifest) return note(host, "a commit is refused");
    require(last_claim_ == host.holder, "an earlier root commits");
    host.manifest = ++last_manifest_;
    ++commits_;
  };
  later(host, kTerm / 2, [this, &host, commit] {
    if_held(host, [this, &host, commit] {
      ask_until_done(host, commit, [this, &host] {
        if (last_claim_ == host.holder) return work(host);
        if_held(host, [this, &host] { lead(host, host.lease); });
      });
    });
  });
}

void FailoverWorld::publish(Host& host) {
  const std::uint64_t generation = host.lease.generation;
  const auto rename = [this, &host, generation] {
    if (drafts_.erase(generation) == 0) return note(host, "a draft is gone");
    require(std::ranges::none_of(hosts_,
                                 [&](const Host& other) {
                                   return other.is_open && other.lease.generation > generation;
                                 }),
            "an earlier root publishes");
    published_ = true;
  };
  const auto write_draft = [this, generation] { drafts_.insert(generation); };
  ask_until_done(host, write_draft, [this, &host, rename] {
    if_held(host, [this, &host, rename] {
      ask_until_done(host, rename, [this, &host] { end(host, LeaseState::kSucceeded); });
    });
  });
}

void FailoverWorld::end(Host& host, LeaseState state) {
  LeaseTerms last = host.lease;
  ++last.generation;
  last.state = state;
  const auto create_last = [this, &host, last] {
    create(host, last);
    host.is_ending = still_holds(view(), last);
  };
  if_held(host, [this, &host, create_last, last] {
    ask_until_done(host, create_last, [this, &host, last] {
      if_held(host, [this, &host, last] {
        host.lease = last;
        clean_up(host);
      });
    });
  });
}

void FailoverWorld::clean_up(Host& host) {
  note(host, host.lease.state == LeaseState::kSucceeded ? "success" : "stop");
  for (Host& node : hosts_) {
    const bool hears = !host.lacks_peers && !node.lacks_peers && node.frozen_until <= agenda_.now();
    if (node.role == Host::Role::kNode && node.root == &host && hears)
      take_role(node, Host::Role::kGone);
  }
  const auto remove = [this, &host] {
    require(end_ == host.lease.state, "a root cleans up a run that goes on");
    const bool has_failed_over = &host != &hosts_.front() || claims_ > 1;
    std::erase_if(generations_, [&](const auto& entry) {
      return !has_failed_over || entry.first < host.lease.generation;
    });
  };
  ask_until_done(host, remove, [this, &host] { take_role(host, Host::Role::kGone); });
}

}  // namespace understudy::engine::simulation
