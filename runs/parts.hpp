// Each worker's part of the result, in a file of its own, and the joining of those files.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "runs/job_description.hpp"

namespace understudy::engine {

using ByteSink = std::function<void(std::string_view bytes)>;

/// Calls `finish` with an output that goes to `name` in `store.parts()`. If that or a write throws,
/// the file is removed.
Part write_part(const RunStore& store, const std::string& name, const ResultShape& shape,
                const std::function<void(Output&)>& finish);

/// Gives the whole result to `sink` and returns its number of rows. Throws DamagedFile, perhaps
/// after wrong bytes have gone to the sink, or FatalError if the parts do not fit together.
std::uint64_t join_parts(const RunStore& store, std::span<const Part> parts,
                         const ResultShape& shape, const ByteSink& sink);

}  // namespace understudy::engine
