#include "runs/default_folder.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "runs/identity.hpp"
#include "runs/paths.hpp"
#include "runs/registry.hpp"
#include "runs/state_folder.hpp"
#include "runs/stored_command.hpp"
#include "runs/stored_run.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

std::optional<Manifest> with_checkpoints(FileSystem& files, const fs::path& folder) {
  std::optional<Manifest> manifest = ManifestChain(files, folder).found();
  return manifest && !manifest->checkpoints.empty() ? manifest : std::nullopt;
}

enum class Kinship : std::uint8_t {
  kNone,
  kSameCommand,
  /// The same words in a folder that is gone. It may have been moved here from another disk.
  kPerhapsMoved,
  /// Started here by release 1.0, which kept no portable key.
  kPerhapsUpgraded,
};

Kinship kinship_of(const Manifest& stored, const std::string& portable) {
  const fs::path folder = decode_command(stored.command).folder;
  std::error_code error;
  const bool here = fs::equivalent(folder, ".", error);
  if (stored.revision == 0) return here ? Kinship::kPerhapsUpgraded : Kinship::kNone;
  if (stored.portable_key != portable) return Kinship::kNone;
  if (here || is_working_folder(stored.working_folder_id)) return Kinship::kSameCommand;
  return !folder.empty() && !fs::exists(folder, error) && !error ? Kinship::kPerhapsMoved
                                                                 : Kinship::kNone;
}

// Its id, if the registry leads from that to the directory.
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
      cause, stored.checkpoints.back().cue.superstep, folder.native(), advice);
}

bool reads_from_working_folder(const JobDescription& job) {
  const std::string here = fs::current_path() / "";
  return std::ranges::any_of(job.files, [&](const auto& input) {
    return fs::absolute(input.second.path).lexically_normal().native().starts_with(here);
  });
}

/// Looks at one default directory after another.
class Search {
 public:
  Search(FileSystem& files, const PlannedLaunch& launch, const fs::path& output)
      : files_(files),
        launch_(launch),
        key_(command_key(launch.request, launch.job, output)),
        portable_key_(portable_key(launch.request, launch.job)) {}

  void consider(const fs::path& folder) {
    const Kinship kinship = kinship_at(folder);
    if (kinship == Kinship::kNone) return;
    std::unique_ptr<FolderLock> lock = FolderLock::try_to_take(files_, folder);
    const std::optional<Manifest> stored = lock ? with_checkpoints(files_, folder) : std::nullopt;
    if (!stored) return;
    const RunRequest& request = launch_.request;
    // --fresh discards only what is certainly this command's.
    if (request.fresh ? kinship != Kinship::kSameCommand : stored->finished) return;
    const Differences differences = request.fresh ? Differences() : compare(*stored, launch_);
    const bool moved = kinship == Kinship::kPerhapsMoved;
    if (moved && !differences.inputs.empty()) return;
    if (kinship == Kinship::kPerhapsUpgraded &&
        (!differences.allow_resume() || !differences.changeable.empty())) {
      return;
    }
    // An input with the same content is the evidence that the folder is the same project.
    const bool in_doubt = moved && !reads_from_working_folder(launch_.job);
    const std::uint64_t superstep = stored->checkpoints.back().cue.superstep;
    if (request.fresh) {
      found.to_discard.push_back(std::move(lock));
    } else if (in_doubt || !differences.none()) {
      const std::string cause = in_doubt
                                    ? "this is not the folder of the earlier one, " +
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
  Kinship kinship_at(const fs::path& folder) const {
    // A directory without checkpoints may be the one that this launch holds.
    if (folder.filename().native().starts_with(key_)) {
      return with_checkpoints(files_, folder) ? Kinship::kSameCommand : Kinship::kNone;
    }
    try {
      const std::optional<Manifest> stored = with_checkpoints(files_, folder);
      return stored ? kinship_of(*stored, portable_key_) : Kinship::kNone;
    } catch (const std::runtime_error&) {
      return Kinship::kNone;  // Another command's trouble must not keep this one from running.
    }
  }

  FileSystem& files_;
  const PlannedLaunch& launch_;
  std::string key_;
  std::string portable_key_;
  std::uint64_t furthest_ = 0;
};

}  // namespace

std::unique_ptr<FolderLock> lock_run_folder(FileSystem& files, const RunRequest& request,
                                            const JobDescription& job, const fs::path& output) {
  if (!request.run_folder.empty()) return FolderLock::take(files, request.run_folder);
  return FolderLock::take_slot(
      files, default_runs_folder(), command_key(request, job, output),
      [&](const fs::path& folder) { return !with_checkpoints(files, folder); });
}

UnfinishedRuns find_unfinished_runs(FileSystem& files, const PlannedLaunch& launch,
                                    const fs::path& output) {
  const RunRequest& request = launch.request;
  if (!request.run_folder.empty() || request.options.recovery.mode == RecoveryMode::kOff) return {};
  Search search(files, launch, output);
  const fs::path parent = default_runs_folder();
  for (const std::string& name : files.list(parent)) {
    if (name.starts_with(folder_prefix(launch.job))) search.consider(parent / name);
  }
  if (search.found.to_resume) search.found.warnings.clear();
  return std::move(search.found);
}

}  // namespace understudy::engine
