#include "runs/directory/stored_run.hpp"

#include <fmt/core.h>

#include <system_error>

#include "base/files/paths.hpp"
#include "base/random_number.hpp"
#include "persistence/checkpoint.hpp"
#include "runs/cluster/shared_folders.hpp"
#include "runs/directory/part_names.hpp"
#include "runs/inputs/staged_inputs.hpp"
#include "runs/launch/worker_layout.hpp"

namespace understudy::engine {
namespace {

// A run with --recovery off works in here, and so leaves a stored run beside it alone.
constexpr const char* kRecoveryOffFolder = "understudy-recovery-off";

void clear(const RunStore& store, bool with_job_folders = true) {
  remove_parts(store);
  remove_failures(store);
  remove_run_files(store);
  if (with_job_folders) Storage(kBriefRetries).remove_all(store.job_folders());
}

template <class Removal>
std::optional<Error> problem_with(const Removal& removal) {
  try {
    removal();
    return std::nullopt;
  } catch (const std::system_error& error) {
    return Error{error.what()};
  }
}

}  // namespace

void remove_stored_run(FolderLock& lock, const std::string& id) {
  const std::optional<LeaseRecord> last = newest_lease(lock.folder());
  lock.take_lease(TreeOptions().heartbeat_timeout, false);
  Storage files(kBriefRetries);
  const RunStore recovery_off{&files, lock.folder() / kRecoveryOffFolder};
  clear(recovery_off);
  files.remove(recovery_off.folder);
  files.remove_all(lock.folder() / kStagedInputsName);
  const ManifestChain chain(files, lock.folder());
  if (id.empty() || !chain.found() || id_of(chain.found()->run) == id) {
    clear({&files, lock.folder()});
    if (lock.lease() != nullptr) lock.lease()->discard();
    if (last) unmark_folders(last->run);
  }
}

void remove_late_files(const std::filesystem::path& folder) {
  Storage files(kBriefRetries);
  best_effort([&] { clear({&files, folder}); });
}

std::uint64_t stored_bytes(const std::filesystem::path& folder) {
  const RunStore store{.folder = folder};
  Storage files(kBriefRetries);
  std::uint64_t bytes = 0;
  for (const std::filesystem::path& own :
       {store.manifests(), store.checkpoints(), store.logs(), store.parts(), store.failures(),
        store.job_folders(), folder / kStagedInputsName, folder / kRecoveryOffFolder}) {
    bytes += files.bytes_in(own);
  }
  return bytes;
}

std::string id_of(RunId run) { return fmt::format("{:012x}", run.value >> 16U); }

StoredRun::StoredRun(FileSystem& files, const PlannedLaunch& launch, const FolderLock& lock,
                     std::uint32_t new_workers, EventStream& events)
    : recovers_(launch.request.options.recovery.mode != RecoveryMode::kOff),
      lock_(&lock),
      disk_({.files = &files, .folder = recovers_ ? folder() : folder() / kRecoveryOffFolder}),
      store_(disk_.store()),
      manifest_{.run = RunId(random_number()),
                .workers = new_workers,
                .declared = launch.pre_run.declared.types,
                .command = launch.request.command,
                .portable_key = launch.keys.portable,
                .working_folder_id = working_folder_id()} {
  if (recovers_ && !launch.request.fresh) find_earlier_run(launch, events);
  manifest_.identity = identify(launch.job, tolerated_workers(launch.request, manifest_.workers));
  store_.run = manifest_.run;
}

void StoredRun::find_earlier_run(const PlannedLaunch& launch, EventStream& events) {
  const ManifestChain& chain = chain_.emplace(*store_.files, folder());
  const std::optional<Manifest>& stored = chain.found();
  const bool has_checkpoint = stored && !stored->checkpoints.empty();
  for (const std::string& damage : chain.damage()) {
    events.warn(damage + (has_checkpoint ? "; using an older manifest" : "; starting again"));
  }
  if (launch.request.takeover) return continue_run(stored, launch);
  if (!stored) return;
  const Differences differences = compare(*stored, launch);
  repeats_earlier_ = differences.none();
  if (!has_checkpoint) return;

  require_resumable(*stored, differences, launch);
  is_of_release_1_ = stored->revision == 0;
  resumes_ = true;
  manifest_.run = stored->run;
  manifest_.workers = stored->workers;
  manifest_.checkpoints = stored->checkpoints;
  manifest_.stale_snapshots_from = stored->stale_snapshots_from;
  // The options that `resume` adds do not make it a different command.
  if (launch.request.resumes_checkpoint) manifest_.portable_key = stored->portable_key;
  if (differences.none()) return;
  manifest_.stale_snapshots_from = std::min(manifest_.stale_snapshots_from, *checkpoint());
  if (differences.build)
    events.warn("resuming with another build of the program; its declared state is compatible");
  if (!differences.changeable.empty()) {
    events.happened(event::Note{
        fmt::format("from superstep {} on, {}", *checkpoint(), differences.changeable)});
  }
}

// Even without a checkpoint, it stays the same run, with the same workers.
void StoredRun::continue_run(const std::optional<Manifest>& stored, const PlannedLaunch& launch) {
  if (!stored || stored->run.value != launch.request.takeover->lease->record().run.id) {
    throw FatalError(folder().native() + " no longer holds this run");
  }
  if (const Differences differences = compare(*stored, launch); !differences.none()) {
    throw Unavailable("this host cannot continue the run: " + differences.all());
  }
  resumes_ = true;
  manifest_ = *stored;
}

void StoredRun::require_resumable(const Manifest& stored, const Differences& differences,
                                  const PlannedLaunch& launch) const {
  const RunRequest& request = launch.request;
  if (!request.resumes_checkpoint && !differences.none()) {
    throw InputError(fmt::format(
        "{} holds the checkpoints of another run: {}. Add --fresh to discard them, or name "
        "another --run-dir{}",
        request.run_folder.native(), differences.all(),
        differences.settings.empty() ? advice_to_resume(request, request.run_folder, differences)
                                     : ""));
  }
  if (stored.finished && !request.resumes_checkpoint && !request.options.recovery.keep_final) {
    throw InputError(fmt::format(
        "{} holds the final checkpoint of a finished run. Add --fresh to discard it, or name "
        "another --run-dir{}",
        request.run_folder.native(), advice_to_resume(request, request.run_folder, differences)));
  }
  std::string obstacles = differences.obstacles();
  const std::uint64_t reached = stored.checkpoints.back().header.superstep;
  const std::optional<std::uint64_t> planned = launch.pre_run.expected_supersteps;
  if (obstacles.empty() && !differences.changeable.empty() && planned && *planned <= reached) {
    obstacles =
        fmt::format("{}, which would end it after superstep {}, but it has reached superstep {}",
                    differences.changeable, *planned - 1, reached);
  }
  if (obstacles.empty()) return;
  throw InputError(fmt::format("the run cannot be resumed: {}. Its checkpoints stay in {}",
                               obstacles, folder().native()));
}

Epoch StoredRun::claim(const JobDescription& job) {
  manifest_.inputs = contents_of(job);
  // A root that was presumed dead may still be using the epochs of the manifests removed below.
  const std::uint64_t taken =
      resumes_ ? 0 : ManifestChain::last_number(*store_.files, store_.folder);
  if (!resumes_) clear(store_, !repeats_earlier_);
  make_run_folders(store_);
  if (!recovers_) return first_epoch(1);
  if (!resumes_) chain_.emplace(*store_.files, folder());
  chain_->pass_over(taken);
  const Epoch epoch = first_epoch(chain_->claim(manifest_));
  if (resumes_) {
    remove_logs(store_);
    remove_parts();
  }
  return epoch;
}

void StoredRun::add_digests(const Digests& digests) {
  for (const auto& [name, digest] : digests) manifest_.inputs.at(name).digest = digest;
}

void StoredRun::commit(const std::vector<Checkpoint>& checkpoints) {
  Manifest next = manifest_;
  next.checkpoints = checkpoints;
  chain_->commit(next);
  manifest_ = std::move(next);
}

std::optional<Error> StoredRun::remove_parts() const {
  return problem_with([&] { engine::remove_parts(store_); });
}

std::optional<Error> StoredRun::remove_all() const {
  return problem_with([&] {
    clear(store_);
    if (!recovers_) store_.files->remove(store_.folder);
  });
}

std::optional<Error> StoredRun::remove_all_but_checkpoint() {
  return problem_with([&] {
    engine::remove_parts(store_);
    remove_failures(store_);
    remove_logs(store_);
    manifest_.finished = true;
    commit({checkpoints().back()});
    prune_checkpoints(store_, checkpoints(), Epoch(UINT64_MAX), Round());
  });
}

std::optional<std::uint64_t> StoredRun::checkpoint() const {
  if (checkpoints().empty()) return std::nullopt;
  return checkpoints().back().header.superstep;
}

}  // namespace understudy::engine
