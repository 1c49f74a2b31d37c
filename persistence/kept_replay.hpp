// What a failed run stores beside its logs, so that one worker can be replayed alone.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "messages/protocol/records.hpp"
#include "persistence/run_store.hpp"

namespace understudy::engine {

/// One round of a run that failed under release 1.0.
struct Release1Round {
  RoundHeader header;
  std::set<WorkerId> receivers;  ///< Those whose log holds a mailbox for it.
};

struct KeptReplay {
  std::string job_description;
  ReplayPoint point;
  std::vector<Release1Round> release_1_rounds;  ///< Consecutive. Empty for later releases.
};

/// Throws std::system_error.
void write_kept_replay(const RunStore& store, const std::string& job_description,
                       const ReplayPoint& point);

/// Nothing if there is none. Throws DamagedFile, NewerFormat or std::system_error.
std::optional<KeptReplay> read_kept_replay(const RunStore& store);

}  // namespace understudy::engine
