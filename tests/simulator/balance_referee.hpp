// Watches the moves of workers between hosts, and throws at the first broken promise.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "supervision/core/supervisor.hpp"
#include "tests/simulator/referee.hpp"

namespace understudy::engine::simulation {

/// One root, from its start to its outcome. Times are the root's.
class BalanceReferee {
 public:
  BalanceReferee(const Schedule& schedule, const Storage& storage, const Supervisor& supervisor,
                 Reached& reached);

  /// Call these just before the root is told.
  void on_joined(NodeId node, std::uint32_t cores, Seconds now);
  void on_leaving(NodeId node, Seconds now);
  void on_stop() { stopping_ = true; }

  /// All that the root has asked for after one event.
  void on_actions(const RootActions& actions, Seconds now);
  void on_superstep(Address address, Round round);

  /// Whether workers wait for the checkpoint of a move.
  bool holds() const { return held_since_ && held_.empty() && !stopping_; }
  /// What the root is doing for a move, or null.
  const char* stage() const;

 private:
  struct Node {
    std::uint32_t cores = 1;
    Seconds joined_at{0};
    bool leaving = false;
    std::optional<Seconds> employed_at;  ///< By a move.
  };

  void notice_losses(Seconds now);
  void on_start(Address address, const Start& start);
  void on_control(const Control& control, Seconds now);
  void on_given_up(Seconds now);
  void check_first_hold(Seconds now) const;
  void on_move(Seconds now);
  void check_newcomer(NodeId node, Seconds now);
  void on_rebalanced(const event::Rebalanced& rebalanced, Seconds now);
  Layout assigned() const;
  double highest_load(const Layout& layout) const;
  /// Whether the run is out of balance, and every wait has long been over.
  bool owes_move(Seconds now) const;

  const Schedule& schedule_;
  const Storage& storage_;
  const Supervisor& supervisor_;
  Reached& reached_;
  Placement placement_;
  Seconds timeout_;

  std::map<NodeId, Node> nodes_;
  Layout layout_;  ///< Before the last event; empty while a process had no node.
  std::vector<std::optional<NodeId>> spawned_on_;
  std::map<Address, Round> begun_;  ///< The last superstep of each attempt.
  std::vector<Attempt> attempts_;
  Control control_;
  std::optional<Seconds> held_since_;
  std::set<Address> held_;      ///< By the move under way, once it is certain.
  std::set<Address> replaced_;  ///< By any move.
  bool restoring_ = false;
  bool only_joins_ = true;  ///< No node has gone, and no move has been tried.
  bool stopping_ = false;
  Seconds changed_at_{0};
  Seconds earliest_hold_{0};
  std::optional<Seconds> early_loss_at_;
  std::uint32_t given_up_ = 0;
  std::uint32_t moves_ = 0;
  std::uint32_t changes_of_nodes_ = 0;
};

}  // namespace understudy::engine::simulation
