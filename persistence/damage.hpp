// Corrupts stored files, for injected faults. Both functions throw std::system_error, and do
// nothing if there is no such file.
#pragma once

#include "persistence/run_store.hpp"

namespace understudy::engine {

/// Makes every mailbox that the worker has logged in `epoch` fail its checks.
void damage_log(const RunStore& store, WorkerId worker, Epoch epoch);

/// Makes the worker's newest checkpoint file, committed or not, fail its checks.
void damage_checkpoint(const RunStore& store, WorkerId worker);

}  // namespace understudy::engine
