// The rounds of a failed run, read back from its stored logs for one worker's replay.
#pragma once

#include <memory>

#include "actors/job/rounds.hpp"
#include "actors/runtime/standalone_replay.hpp"

namespace understudy::engine {

class StoredRounds : public Rounds {
 public:
  /// Thrown by `pass` at the round that the run never passed.
  struct End {};

  /// Of the superstep that is running, or that follows the last boundary.
  virtual const RoundHeader& header() const = 0;
};

/// `plan` outlives the result.
std::unique_ptr<StoredRounds> stored_rounds(const ReplayPlan& plan);

}  // namespace understudy::engine
