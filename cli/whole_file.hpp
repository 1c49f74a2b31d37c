// A file that a command other than `run` writes, by the rules of a run's result.
#pragma once

#include <stop_token>

#include "runs/result_target.hpp"

namespace understudy::engine {

/// Runs `source` once. Returns false, and leaves a regular file as it was, if `stop` was requested
/// before the end. Throws FatalError.
bool write_whole(ResultTarget& target, const ResultTarget::Source& source,
                 const std::stop_token& stop);

}  // namespace understudy::engine
