// File names for output parts and failure records. Other files in those folders are the user's.
#pragma once

#include <cstdint>
#include <string>

#include "actors/runtime/job_services.hpp"
#include "persistence/run_store.hpp"

namespace understudy::engine {

/// `output` numbers the outputs that were asked for.
std::string part_name(const PartOwner& owner, std::size_t output);

/// `number` counts the failures since the root claimed `epoch`, so that the names sort by age.
std::string failure_name(Epoch epoch, std::uint64_t number, WorkerId worker, Attempt attempt);

/// Removes those written up to and in superstep `last`. Throws std::system_error.
void remove_parts(const RunStore& store, std::uint64_t last = UINT64_MAX);

/// Removes all but the newest `kept`. Throws std::system_error.
void remove_failures(const RunStore& store, std::size_t kept = 0);

}  // namespace understudy::engine
