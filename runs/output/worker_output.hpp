// The `Output` that a job is handed, for its result or for a snapshot.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "actors/runtime/job_services.hpp"
#include "runs/output/parts.hpp"

namespace understudy::engine {

/// The outputs that the user asked for, by name. The main one's name is empty.
using ResultShapes = std::map<std::string, ResultShape>;

/// Calls `write` with the main output. Each of `shapes` that it writes to gets a file in
/// `store.parts()`, which is removed if `write` throws.
WorkerOutput write_parts(const RunStore& store, const ResultShapes& shapes, const PartOwner& owner,
                         const std::function<void(Output&)>& write);

}  // namespace understudy::engine
