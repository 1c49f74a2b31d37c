// A job whose state is a hash of all that it has received, so that no wrong, missing, repeated or
// misplaced batch or value leaves its result unchanged.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "actors/protocol/log_writer.hpp"

namespace understudy::engine::simulation {

/// In a job that is not deterministic, or may lose workers.
inline constexpr std::uint32_t kMostWorkers = 5;

struct JobShape {
  /// In the last, a worker sends to those that are 1, 2, 4 and so on further.
  enum class Pattern : std::uint8_t { kSilent, kRing, kSparse, kDense, kDoubling };
  /// What a superstep calls. Slices take two rounds, of which the first is transient.
  enum class Collective : std::uint8_t { kSync, kSyncPeers, kSlices };
  /// How worker 1's first collective of superstep 1 is wrong.
  enum class Mistake : std::uint8_t { kNone, kOtherCall, kNoPeers };

  std::uint32_t workers = 2;
  std::uint32_t load_rounds = 1;
  std::uint32_t supersteps = 3;  ///< At most. The run has fewer than 64 rounds.
  std::vector<Collective> collectives;
  Pattern pattern = Pattern::kRing;
  std::uint32_t most_batches = 1;  ///< From one worker to another in one round.
  bool aggregates = true;
  bool halts_early = false;  ///< Whether the vote to halt depends on the data.
  bool snapshots = false;    ///< In every third superstep.
  bool reloads = true;
  bool deterministic = true;  ///< If not, a round may toss a coin.
  bool records = false;       ///< A round may toss a coin in a recorded call.
  Mistake mistake = Mistake::kNone;
};

/// The choices that one worker made on the way to a state.
struct Trail {
  std::uint64_t coins = 0;   ///< A bit for each round.
  std::uint32_t rounds = 0;  ///< How many it has taken part in.
};
using Trails = std::array<Trail, kMostWorkers>;

/// What a checkpoint holds.
struct JobState {
  std::uint64_t value = 0;
  Trails trails;  ///< Its own, and the others' as their values tell them.
};

/// What a job has on its stack during a superstep.
struct Frame {
  Frame() = default;
  Frame(RoundHeader start, Mailbox received)
      : header(std::move(start)),
        round(header.round),
        mailbox(std::move(received)),
        values(*header.contributions) {}

  RoundHeader header;
  Round round;
  std::size_t collectives_done = 0;
  bool folding = false;  ///< It is in the second round of slices.
  Mailbox mailbox;       ///< It is read in every round of the superstep.
  Mailbox inbox;         ///< Likewise, until the next sync.
  Mailbox last_round;    ///< It is read once.
  std::vector<std::string> values;
};

struct ModelBatch {
  std::uint32_t to = 0;
  std::uint64_t word = 0;
  std::size_t size = 0;
};

/// A `Share` that owns its parts.
struct ModelShare {
  bool hears(WorkerId self, WorkerId sender) const {
    return !is_among_peers(share.call) || sender == self ||
           std::ranges::count(peers, static_cast<int>(sender.value)) != 0;
  }

  Share share;
  std::string value;
  std::vector<int> peers;
  std::vector<ModelBatch> batches;
};

inline constexpr std::size_t kLargestBatch = 88;

void write_batch(const ModelBatch& batch, std::span<std::byte> bytes);

/// Runs the job up to the end of the frame's round. In the finish phase, the share means nothing.
ModelShare run_round(const JobShape& job, WorkerId worker, JobState& state, Frame& frame,
                     bool coin);

/// Moves the frame past a round that is not a boundary.
void receive(Frame& frame, const Share& share, std::vector<std::string> values, Mailbox mailbox);

/// Each worker's last value in a serial run with no protocol and no fault, in which the coins fall
/// and the workers drop out as the trails say.
std::vector<std::uint64_t> run_serially(const JobShape& job, const Trails& trails);

}  // namespace understudy::engine::simulation
