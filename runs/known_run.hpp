// A run that a user names on the command line, and what is kept of it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "persistence/manifest.hpp"
#include "runs/registry.hpp"

namespace understudy::engine {

/// `given` is an id, four or more of its first digits, a name, or a run directory. Of the runs with
/// one name it takes the newest that is `preferred`, or else the newest. Throws InputError or
/// DatabaseError.
RunEntry find_run(const std::string& given,
                  const std::function<bool(const RunEntry&)>& preferred = {});

/// The newest, at most `count`, of those with this name or of all. As with `find_run`, one whose
/// root is gone is "interrupted".
std::vector<RunEntry> list_runs(std::int64_t count, const std::string& name = "");

/// Likewise, all for which `kept_by` gives something.
std::vector<RunEntry> runs_that_keep_files();

/// The newest that is live, or else the newest. Throws InputError if there is none.
RunEntry newest_run();

/// False for one that was refused or skipped before it had a directory.
bool has_begun(const RunEntry& run);

/// Nothing unless the run's directory still holds this run.
std::optional<Manifest> manifest_of(const RunEntry& run);

/// What a run has on disk.
struct KeptFiles {
  std::optional<std::uint64_t> checkpoint;  ///< The superstep of the newest.
  std::uint64_t bytes = 0;
};
/// Nothing if its directory is gone, holds another run, or cannot be read.
std::optional<KeptFiles> kept_by(const RunEntry& run);

/// The lines of its event stream that were kept, over all its launches.
void read_events(const RunEntry& run, const std::function<void(const std::string&)>& take);

/// The line of a live run's newest pulse; empty if there is none.
std::string pulse_of(const RunEntry& run);

/// In a launch with so many workers and processes.
std::uint32_t process_of_worker(std::uint32_t worker, std::uint32_t workers,
                                std::uint32_t processes);

/// What a worker process has printed, line by line.
void read_output(const RunEntry& run, std::uint32_t process,
                 const std::function<void(const std::string&)>& take);

/// Asks a live run to stop at its next barrier, or at once, and returns it when it has ended.
RunEntry stop_run(const RunEntry& run, bool at_once);

}  // namespace understudy::engine
