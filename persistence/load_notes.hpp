// Load notes: what each worker saves while loading, so that it can reload alone after a restart.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "persistence/run_store.hpp"

namespace understudy::engine {

/// Stores them beside the logs and, like the logs, without a sync. They replace the worker's
/// earlier notes. Throws std::system_error.
void write_load_notes(const RunStore& store, WorkerId worker, Epoch epoch,
                      std::span<const std::byte> notes);

/// Throws DamagedFile or NewerFormat.
std::vector<std::byte> read_load_notes(const RunStore& store, WorkerId worker, Epoch epoch);

}  // namespace understudy::engine
