#include "runs/directory/default_folder.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "base/files/paths.hpp"
#include "runs/directory/state_folder.hpp"
#include "runs/directory/stored_command.hpp"
#include "runs/directory/stored_run.hpp"
#include "runs/launch/identity.hpp"
#include "runs/registry/registry.hpp"
#include "storage/url.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

std::optional<Manifest> with_checkpoints(FileSystem& files, const fs::path& folder) {
  std::optional<Manifest> manifest = ManifestChain(files, folder).found();
  return manifest && !manifest->checkpoints.empty() ? manifest : std::nullopt;
}

enum class CommandMatch : std::uint8_t {
  kNone,
  kSameCommand,
  /// The same arguments, in a folder that is gone. It may have been moved here from another disk.
  kPerhapsMoved,
  /// Started here by release 1.0, which kept no portable key.
  kPerhapsUpgraded,
};

CommandMatch match_of(const Manifest& stored, const std::string& portable) {
  const fs::path folder = decode_command(stored.command).folder;
  std::error_code error;
  const bool here = fs::equivalent(folder, ".", error);
  if (stored.revision == 0) return here ? CommandMatch::kPerhapsUpgraded : CommandMatch::kNone;
  if (stored.portable_key != portable) return CommandMatch::kNone;
  if (here || is_working_folder(stored.working_folder_id)) return CommandMatch::kSameCommand;
  return !folder.empty() && !fs::exists(folder, error) && !error ? CommandMatch::kPerhapsMoved
                                                                 : CommandMatch::kNone;
}

// The run's id if the registry maps that to `folder`, or else the folder.
std::string name_for_commands(const Manifest& stored, const fs::path& folder) {
  try {
    const std::vector<RunEntry> entries = Registry().with_id_prefix(id_of(stored.run));
    return !entries.empty() && entries.front().run_dir == folder ? entries.front().id
                                                                 : folder.native();
  } catch (const DatabaseError&) {
    return folder;
  }
}

std::string why_it_is_kept(const Manifest& stored, const fs::path& folder, const std::string& cause,
                           const std::string& advice) {
  return fmt::format(
      "starting a new run, since {}. The earlier run keeps its checkpoint of superstep {} in {}, "
      "until it is resumed or cleaned{}",
      cause, stored.checkpoints.back().header.superstep, folder.native(), advice);
}

bool reads_from_working_folder(const JobDescription& job) {
  const std::string here = fs::current_path() / "";
  return std::ranges::any_of(job.files, [&](const auto& input) {
    return absolute_place(input.second.path).lexically_normal().native().starts_with(here);
  });
}

void take_lease_for(const RunRequest& request, FolderLock& lock) {
  lock.take_lease(request.options.heartbeat_timeout, request.options.cluster.has_value());
}

// Whoever repeats the command of a root that has died means that run, and not a second one.
void refuse_if_failed_over(const fs::path& folder) {
  const std::optional<LeaseRecord> lease = newest_lease(folder);
  if (lease && lease->run.failovers > 0 && lease->looks_alive()) {
    throw FolderInUse(folder, "a run on " + lease->host);
  }
}

class Search {
 public:
  Search(FileSystem& files, const PlannedLaunch& launch) : files_(files), launch_(launch) {}

  void consider(const fs::path& folder) {
    const CommandMatch match = match_at(folder);
    if (match == CommandMatch::kNone) return;
    std::unique_ptr<FolderLock> lock = FolderLock::try_to_take(files_, folder);
    const std::optional<Manifest> stored = lock ? with_checkpoints(files_, folder) : std::nullopt;
    if (!stored) return;
    const RunRequest& request = launch_.request;
    // --fresh discards only what is certainly this command's.
    if (request.fresh ? match != CommandMatch::kSameCommand : stored->finished) return;
    const Differences differences = request.fresh ? Differences() : compare(*stored, launch_);
    const bool moved = match == CommandMatch::kPerhapsMoved;
    if (moved && !differences.inputs.empty()) return;
    if (match == CommandMatch::kPerhapsUpgraded &&
        (!differences.allow_resume() || !differences.changeable.empty())) {
      return;
    }
    // An input with the same content is the evidence that the folder is the same project.
    const bool unconfirmed = moved && !reads_from_working_folder(launch_.job);
    const std::uint64_t superstep = stored->checkpoints.back().header.superstep;
    if (request.fresh) {
      found.to_discard.push_back(std::move(lock));
    } else if (unconfirmed || !differences.none()) {
      const std::string cause = unconfirmed
                                    ? "the earlier one was started in another folder, " +
                                          decode_command(stored->command).folder + ", which is gone"
                                    : differences.all();
      const std::string advice =
          advice_to_resume(request, name_for_commands(*stored, folder), differences);
      found.warnings.push_back(why_it_is_kept(
          *stored, lock->folder(), cause, advice + (moved && !advice.empty() ? " --here" : "")));
    } else if (!found.to_resume || superstep > furthest_) {
      found.to_resume = std::move(lock);
      furthest_ = superstep;
    }
  }

  UnfinishedRuns found;

 private:
  CommandMatch match_at(const fs::path& folder) const {
    // A directory without checkpoints may be the one that this launch holds.
    if (folder.filename().native().starts_with(launch_.keys.directory)) {
      return with_checkpoints(files_, folder) ? CommandMatch::kSameCommand : CommandMatch::kNone;
    }
    try {
      const std::optional<Manifest> stored = with_checkpoints(files_, folder);
      return stored ? match_of(*stored, launch_.keys.portable) : CommandMatch::kNone;
    } catch (const std::runtime_error&) {
      return CommandMatch::kNone;  // Another command's trouble must not keep this one from running.
    }
  }

  FileSystem& files_;
  const PlannedLaunch& launch_;
  std::uint64_t furthest_ = 0;
};

}  // namespace

std::unique_ptr<FolderLock> lock_run_folder(FileSystem& files, const RunRequest& request,
                                            const CommandKeys& keys) {
  if (request.takeover) return FolderLock::take_over(files, request.takeover->lease);
  const auto is_vacant = [&](const fs::path& folder) { return !with_checkpoints(files, folder); };
  std::unique_ptr<FolderLock> lock =
      request.run_folder.empty()
          ? FolderLock::take_slot(files, default_runs_folder(), keys.directory, is_vacant)
          : FolderLock::take(files, request.run_folder);
  take_lease_for(request, *lock);
  return lock;
}

UnfinishedRuns find_unfinished_runs(FileSystem& files, const PlannedLaunch& launch) {
  const RunRequest& request = launch.request;
  if (!request.run_folder.empty() || request.options.recovery.mode == RecoveryMode::kOff) return {};
  Search search(files, launch);
  const fs::path parent = default_runs_folder();
  for (const std::string& name : files.list(parent)) {
    if (name.starts_with(folder_prefix(launch.job))) search.consider(parent / name);
  }
  if (search.found.to_resume) {
    search.found.warnings.clear();
    take_lease_for(request, *search.found.to_resume);
  } else if (request.options.cluster) {
    for (const std::string& name : files.list(parent)) {
      if (name.starts_with(launch.keys.directory)) refuse_if_failed_over(parent / name);
    }
  }
  return std::move(search.found);
}

}  // namespace understudy::engine
