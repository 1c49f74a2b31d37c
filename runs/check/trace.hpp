// The traces that a run's workers write to a file, and finding where two runs diverge.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runs/launch/request.hpp"

namespace understudy::engine {

/// Empty if no trace is requested. Workers of any process may call it at once. It throws FatalError
/// if it cannot write, or if the run exceeds `tracing.supersteps`.
std::function<void(const RoundTrace&)> tracer_for(const Tracing& tracing);

/// Sorted by superstep, then by worker, then in the order of writing.
using Trace = std::vector<RoundTrace>;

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
  /// A recorded call returned a different result. After that, only replays can be compared.
  bool recorded_calls_differ = false;
};

/// Differences in the states that are named in `ignored` do not count.
Comparison compare(const Trace& reference, const Trace& other,
                   const std::set<std::string>& ignored);

}  // namespace understudy::engine
