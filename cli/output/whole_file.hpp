// Writes the output file of a command other than `run` in the same way as a run's result.
#pragma once

#include <stop_token>

#include "runs/output/result_target.hpp"

namespace understudy::engine {

/// Runs `source` once. Returns false, and leaves a regular file as it was, if `stop` was requested
/// before the end. Throws FatalError.
bool write_whole(ResultTarget& target, const ResultTarget::Source& source,
                 const std::stop_token& stop);

}  // namespace understudy::engine
