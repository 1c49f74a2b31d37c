// What a failed run stores beside its logs, so that one worker can be replayed alone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/protocol/worker_messages.hpp"
#include "persistence/run_store.hpp"

namespace understudy::engine {

struct KeptReleases {
  std::string job_description;
  std::vector<WorkerCommand> starts;  ///< What a new attempt of each worker would have been told.
};

/// Throws std::system_error.
void write_kept_releases(const RunStore& store, const KeptReleases& kept);

/// Nothing if there are none. Throws DamagedFile, NewerFormat or std::system_error.
std::optional<KeptReleases> read_kept_releases(const RunStore& store);

}  // namespace understudy::engine
