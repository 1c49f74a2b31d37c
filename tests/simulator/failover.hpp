// A second, smaller world: hosts that compete for the lease of one run. The lease's rules are the
// real ones. The work of a root is reduced to its writes: a claim, commits, an output and the end.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "supervision/core/lease_rules.hpp"
#include "tests/simulator/agenda.hpp"
#include "tests/simulator/random.hpp"

namespace understudy::engine::simulation {

class FailoverWorld {
 public:
  FailoverWorld(std::uint64_t seed, std::function<void(const std::string&)> print);

  /// Throws the first violation. Returns what the schedule has reached.
  std::set<std::string> run();

 private:
  static constexpr Microseconds kTerm = 1'000'000;
  static constexpr Microseconds kLongestDelay = kTerm / 50;
  static constexpr int kCommits = 10;

  struct Host {
    enum class Role : std::uint8_t { kSearching, kNode, kRoot, kGone };

    int number = 0;
    Role role = Role::kSearching;
    int turn = 0;  ///< Counts its roles. What it began in an earlier one comes to nothing.
    Microseconds frozen_until = 0;
    bool lacks_store = false;
    bool lacks_peers = false;
    bool port_is_closed = false;  ///< Its process has ended, on a host that lives.
    bool was_struck = false;

    std::uint64_t holder = 0;
    LeaseCandidate::Standing standing;
    std::optional<LeaseCandidate> candidate;
    Host* root = nullptr;
    Microseconds heard_at = 0;

    LeaseTerms lease;
    bool is_open = false;
    bool is_stopping = false;
    bool is_ending = false;
    std::uint64_t manifest = 0;
  };

  using Step = Agenda::Step;
  using ViewHandler = std::function<void(const LeaseView&)>;

  // failover.cpp: time, the store, the faults and the checks.
  void later(Host& host, Microseconds delay, Step step);
  /// `then` is told whether a reply came. Without one, the store may have acted or not.
  void ask(Host& host, Step at_store, std::function<void(bool)> then);
  void ask_until_done(Host& host, const Step& at_store, const Step& then);
  void look(Host& host, ViewHandler then, Step on_error);
  LeaseView view() const;
  void create(Host& host, const LeaseTerms& lease);
  Host& add_host(bool expects_root);
  Host* holder_of(std::uint64_t holder);
  void perhaps_freeze(Host& host, std::uint32_t odds);
  void strike();
  void strike_root(Host& root);
  void expect_new_root_within(double terms);
  void note(const Host& host, const std::string& what);
  Seconds now() const { return Seconds(static_cast<double>(agenda_.now()) * 1e-6); }

  // failover_hosts.cpp: what a host does, as in runs/cluster.
  void take_role(Host& host, Host::Role role);
  void search(Host& host, std::optional<std::uint64_t> lost_root);
  void poll(Host& host);
  void act(Host& host, const LeaseView& seen, const Step& again);
  void settle(Host& host, const LeaseTerms& lease, const LeaseView& seen, const Step& again);
  void serve(Host& host);
  void leave(Host& host, LeaseState end);
  void lead(Host& host, const LeaseTerms& lease);
  void renew(Host& host);
  void depose(Host& host);
  void if_held(Host& host, const Step& then);
  void work(Host& host);
  void publish(Host& host);
  void end(Host& host, LeaseState state);
  void clean_up(Host& host);
  std::uint32_t hosts_of(const Host& root) const;

  Random random_;
  std::function<void(const std::string&)> print_;
  Agenda agenda_;
  std::deque<Host> hosts_;
  std::set<std::string> reached_;
  std::uint64_t last_holder_ = 0;
  bool fails_over_;
  bool has_one_fault_;

  // The store.
  std::map<std::uint64_t, LeaseTerms> generations_;
  StopRequest stop_ = StopRequest::kNone;
  std::set<std::pair<std::uint64_t, std::uint64_t>> cut_off_;  ///< By root and node.
  std::uint64_t last_manifest_ = 0;
  int commits_ = 0;
  std::set<std::uint64_t> drafts_;  ///< By generation.
  bool store_is_down_ = false;
  bool loses_next_create_reply_ = false;

  // What really happened.
  bool has_begun_ = false;
  std::uint64_t last_claim_ = 0;  ///< The holder that made it.
  int claims_ = 0;
  bool published_ = false;
  std::optional<LeaseState> end_;
};

}  // namespace understudy::engine::simulation
