// Corrupts a stored file, for an injected fault.
#pragma once

#include "persistence/run_store.hpp"

namespace understudy::engine {

/// Makes the worker's newest checkpoint file, committed or not, fail its checks. It does nothing
/// if there is none. Throws std::system_error.
void damage_checkpoint(const RunStore& store, WorkerId worker);

}  // namespace understudy::engine
