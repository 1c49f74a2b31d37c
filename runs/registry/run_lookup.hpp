// Finds a run by its id, name or directory, and reads what is stored about it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "persistence/manifest.hpp"
#include "runs/registry/registry.hpp"

namespace understudy::engine {

/// `given` is an id, four or more of its first digits, a name, or a run directory. Of the runs with
/// one name it takes the newest that is `preferred`, or else the newest. Throws InputError or
/// DatabaseError.
RunEntry find_run(const std::string& given,
                  const std::function<bool(const RunEntry&)>& preferred = {});

/// The newest `count` runs with this name, or of any name if it is empty. As with `find_run`, a run
/// whose root is gone is "interrupted".
std::vector<RunEntry> list_runs(std::int64_t count, const std::string& name = "");

/// Likewise, all for which `kept_by` gives something.
std::vector<RunEntry> runs_that_keep_files();

/// The newest that is live, or else the newest. Throws InputError if there is none.
RunEntry newest_run();

/// False for one that was refused or skipped before it had a directory.
bool has_begun(const RunEntry& run);

/// Nothing unless the run's directory still holds this run.
std::optional<Manifest> manifest_of(const RunEntry& run);

struct KeptFiles {
  std::optional<std::uint64_t> checkpoint;  ///< The superstep of the newest.
  std::uint64_t bytes = 0;
};
/// Nothing if its directory is gone, holds another run, or cannot be read.
std::optional<KeptFiles> kept_by(const RunEntry& run);

/// The lines of its event stream that were kept, over all its launches.
void read_events(const RunEntry& run, const std::function<void(const std::string&)>& take);

/// Whether those show a worker on a GPU.
bool has_used_gpu(const RunEntry& run);

/// A live run's latest status sample, as a JSON line; empty if there is none.
std::string status_sample_of(const RunEntry& run);

/// The process that runs `worker`, in a launch with these numbers of workers and processes.
std::uint32_t process_of_worker(std::uint32_t worker, std::uint32_t workers,
                                std::uint32_t processes);

/// What a worker process has printed, line by line.
void read_output(const RunEntry& run, std::uint32_t process,
                 const std::function<void(const std::string&)>& take);

/// Asks a live run to stop at its next barrier, or at once, and returns it when it has ended.
RunEntry stop_run(const RunEntry& run, bool at_once);

}  // namespace understudy::engine
