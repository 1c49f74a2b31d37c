// Distinct types for the ids and counters that must not be mixed up.
#pragma once

#include <compare>
#include <cstdint>

namespace understudy::engine {

template <class Tag, class Value>
struct Number {
  Value value = 0;

  constexpr Number() = default;
  constexpr explicit Number(Value number) : value(number) {}

  constexpr Number next() const { return Number(value + 1); }
  constexpr auto operator<=>(const Number&) const = default;
};

/// Drawn at random when a run is first started, and kept when it is resumed.
using RunId = Number<struct RunTag, std::uint64_t>;

using WorkerId = Number<struct WorkerTag, std::uint32_t>;  ///< From 0.

inline constexpr std::uint32_t kMaxWorkers = 1024;

/// The workers from `first` to before `end`.
struct WorkerRange {
  constexpr bool contains(WorkerId worker) const { return first <= worker && worker < end; }
  constexpr std::uint32_t size() const { return end.value - first.value; }
  constexpr bool operator==(const WorkerRange&) const = default;

  WorkerId first;
  WorkerId end;
};

/// A host's membership in a run. The root's is 0, and a host that joins again gets a new id.
using NodeId = Number<struct NodeTag, std::uint32_t>;
inline constexpr NodeId kRootNode{0};

/// A slot for a worker process, from 0. Its workers stay with it over restarts and moves.
using ProcessId = Number<struct ProcessTag, std::uint32_t>;

/// Counts one worker's starts, from 1. A rollback or a move gives every worker a new attempt.
using Attempt = Number<struct AttemptTag, std::uint32_t>;

/// A stretch of a run between rollbacks or moves. The high half is the number of the manifest with
/// which the root claimed the run and the low half counts those, so no epoch is ever used twice.
using Epoch = Number<struct EpochTag, std::uint64_t>;

constexpr Epoch first_epoch(std::uint64_t manifest_number) { return Epoch(manifest_number << 32U); }

/// The work between two barriers, from 0. A round ends with an exchange while loading, with a
/// collective, or with its superstep.
using Round = Number<struct RoundTag, std::uint64_t>;

}  // namespace understudy::engine
