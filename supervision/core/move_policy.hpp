// When workers may move to other hosts: the waits that keep a run from thrashing.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "messages/protocol/ids.hpp"
#include "supervision/core/options.hpp"

namespace understudy::engine {

/// The end of an attempt to move workers.
struct MoveEnd {
  bool moved = false;  ///< If not, it was given up.
  Seconds cost{0};     ///< For how long the workers did not compute.
};

/// Every wait is a multiple of the heartbeat timeout, or of what the last move cost.
class MovePolicy {
 public:
  explicit MovePolicy(const TreeOptions& options) : timeout_(options.heartbeat_timeout) {}

  /// How long a node must have been there before workers move to it.
  Seconds probation(Seconds now) const;
  Seconds earliest_move() const { return earliest_move_; }

  /// A move has given the node its first workers.
  void on_employed(NodeId node, Seconds now) { employed_at_[node] = now; }
  /// A node with workers is gone. The next move waits, since a replacement may be starting.
  void on_lost(NodeId node, Seconds now);
  /// Puts a move off until a node's probation ends, if that is sooner than a second move could
  /// follow. Only the first call for each move counts. Returns whether it has.
  bool wait_for(const std::vector<Seconds>& ends_of_probation, Seconds now);
  void on_balanced() { waited_ = false; }
  void on_move_ended(MoveEnd end, Seconds now);

 private:
  Seconds timeout_;
  Seconds last_cost_{0};
  Seconds earliest_move_{0};
  bool waited_ = false;
  std::uint32_t given_up_ = 0;  ///< Moves in a row.
  std::map<NodeId, Seconds> employed_at_;
  std::deque<Seconds> early_losses_;  ///< When nodes left before their move had paid off.
};

}  // namespace understudy::engine
