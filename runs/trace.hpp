// The footprints that the workers of one run leave in a file, and where two runs part ways.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runs/request.hpp"

namespace understudy::engine {

/// Empty if no file is asked for. Workers of any process may call it at once. It throws FatalError
/// if it cannot write, or if the run has gone on too long.
std::function<void(const Footprint&)> witness_for(const Tracing& tracing);

/// By superstep, then by worker, then in the order of their making.
using Trace = std::vector<Footprint>;

Trace read_trace(const std::string& file);

struct Divergence {
  std::uint64_t superstep = 0;
  WorkerId worker;
  bool replay = false;
  std::string state;  ///< Empty if the difference is in messages, aggregates or the vote to halt.
};

struct Comparison {
  std::optional<Divergence> first;
  /// Whether other workers could see a difference. One in a state alone may be harmless, as in the
  /// padding of a struct.
  bool visible = false;
  std::set<std::string> states;  ///< All that differ somewhere.
  /// A recorded call gave another result. From there on, only replays have anything to match.
  bool world_changed = false;
};

/// Differences in the states that are named in `ignored` do not count.
Comparison compare(const Trace& reference, const Trace& other,
                   const std::set<std::string>& ignored);

}  // namespace understudy::engine
