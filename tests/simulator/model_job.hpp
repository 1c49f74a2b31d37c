// A job whose state is a hash of all that it has received, so that no wrong, missing, repeated or
// misplaced batch or aggregate leaves its result unchanged.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine::simulation {

/// In a job that is not deterministic, or may lose workers.
inline constexpr std::uint32_t kMostWorkers = 5;

struct JobShape {
  /// In the last, a worker sends to those that are 1, 2, 4 and so on further.
  enum class Pattern : std::uint8_t { kSilent, kRing, kSparse, kDense, kDoubling };

  std::uint32_t workers = 2;
  std::uint32_t load_rounds = 1;
  std::uint32_t supersteps = 3;  ///< At most; with the other rounds, fewer than 32.
  Pattern pattern = Pattern::kRing;
  std::uint32_t most_batches = 1;  ///< From one worker to another in one round.
  bool aggregates = true;
  bool halts_early = false;  ///< Whether the vote to halt depends on the data.
  /// Even supersteps take a relay round too, and the last sends batches that serve aggregates.
  bool relays = false;
  bool reloads = true;
  bool deterministic = true;  ///< If not, a superstep may toss a coin.
};

/// The choices that one worker made on the way to a state.
struct Trail {
  std::uint32_t coins = 0;   ///< A bit for each round.
  std::uint32_t rounds = 0;  ///< How many it has taken part in.
};
using Trails = std::array<Trail, kMostWorkers>;

struct JobState {
  std::uint64_t value = 0;
  bool relaying = false;
  Trails trails;  ///< Its own, and the others' as the aggregates tell them.
};

struct RoundResult {
  Outbox outbox;
  RoundSummary summary;  ///< Always with a digest.
};

/// A batch's size depends on nothing but its sequence number.
constexpr std::uint64_t batch_bytes(std::uint32_t sequence) { return 8 + 40 * (sequence % 3); }

RoundResult run_round(const JobShape& job, WorkerId worker, JobState& state,
                      const RoundHeader& header, const Mailbox& mailbox, bool coin);

/// Each worker's last value in a serial run with no protocol and no fault, in which the coins fall
/// and the workers drop out as the trails say.
std::vector<std::uint64_t> run_serially(const JobShape& job, const Trails& trails);

}  // namespace understudy::engine::simulation
