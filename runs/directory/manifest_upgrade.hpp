// Reads the manifests of release 1.0, which named types by their C++ names and files by their
// paths, sizes and times.
#pragma once

#include "persistence/manifest.hpp"
#include "runs/launch/job_description.hpp"

namespace understudy::engine {

/// `stored` at the present revision. Release 1.0 kept no hash of a file, so its inputs count as
/// those of `job` if they have the same sizes and times of modification.
Manifest upgraded(Manifest stored, const JobDescription& job);

}  // namespace understudy::engine
