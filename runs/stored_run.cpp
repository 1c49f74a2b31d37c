#include "runs/stored_run.hpp"

#include <fmt/core.h>

#include <system_error>

#include "messages/random_number.hpp"
#include "runs/machine.hpp"
#include "runs/own_files.hpp"
#include "runs/state_folder.hpp"

namespace understudy::engine {
namespace {

// A run with --recovery off works in here, and so leaves a stored run beside it alone.
constexpr const char* kRecoveryOffFolder = "understudy-recovery-off";

void clear(const RunStore& store, bool with_job_folders = true) {
  remove_parts(store);
  remove_failures(store);
  remove_run_files(store);
  if (with_job_folders) std::filesystem::remove_all(store.job_folders());
}

std::string difference(const Manifest& stored, const RunRequest& request,
                       const JobDescription& job) {
  Identity before = stored.identity;
  Identity now = identify(job, tolerated_workers(request, stored.workers));
  if (request.any_build) before = as_rebuilt(before, now, request);
  before["--workers"] = std::to_string(stored.workers);
  now["--workers"] = std::to_string(request.workers.value_or(stored.workers));
  return engine::difference(before, now);
}

template <class Removal>
std::optional<std::string> trouble_with(const Removal& removal) {
  try {
    removal();
    return std::nullopt;
  } catch (const std::system_error& error) {
    return error.what();
  }
}

}  // namespace

std::unique_ptr<FolderLock> lock_run_folder(FileSystem& files, const RunRequest& request,
                                            const JobDescription& job,
                                            const std::filesystem::path& output) {
  if (!request.run_folder.empty()) return FolderLock::take(files, request.run_folder);
  return FolderLock::take_slot(files, default_runs_folder(), command_key(request, job, output));
}

void remove_stored_run(const FolderLock& lock, const std::string& id) {
  const RunStore recovery_off{&real_file_system(), lock.folder() / kRecoveryOffFolder};
  clear(recovery_off);
  recovery_off.files->remove(recovery_off.folder);
  const ManifestChain chain(real_file_system(), lock.folder());
  if (id.empty() || !chain.found() || id_of(chain.found()->run) == id) {
    clear({&real_file_system(), lock.folder()});
  }
}

std::string id_of(RunId run) { return fmt::format("{:012x}", run.value >> 16U); }

StoredRun::StoredRun(FileSystem& files, const RunRequest& request, const JobDescription& job,
                     std::map<std::string, std::string> declared, const FolderLock& lock,
                     std::uint32_t new_workers, EventStream& events)
    : recovers_(request.options.recovery.mode != RecoveryMode::kOff),
      lock_(&lock),
      store_{.files = &files, .folder = recovers_ ? folder() : folder() / kRecoveryOffFolder},
      manifest_{.run = RunId(random_number()),
                .identity = identify(job, tolerated_workers(request, new_workers)),
                .workers = new_workers,
                .declared = std::move(declared),
                .command = request.command} {
  if (recovers_ && !request.fresh) find_earlier_run(request, job, events);
  store_.run = manifest_.run;
}

void StoredRun::find_earlier_run(const RunRequest& request, const JobDescription& job,
                                 EventStream& events) {
  const ManifestChain& chain = chain_.emplace(*store_.files, folder());
  const std::optional<Manifest>& stored = chain.found();
  const bool has_checkpoint = stored && !stored->checkpoints.empty();
  for (const std::string& damage : chain.damage()) {
    events.warn(damage + (has_checkpoint ? "; using an older manifest" : "; starting again"));
  }
  repeats_earlier_ = stored && difference(*stored, request, job).empty();
  if (!has_checkpoint) return;

  const std::string changes = difference(*stored, request, job);
  const std::string misfit = engine::difference(stored->declared, manifest_.declared);
  if (request.any_build && !(changes + misfit).empty()) {
    throw InputError(fmt::format("the run cannot be resumed: {}. Its checkpoints stay in {}",
                                 changes.empty() ? misfit : changes, folder().native()));
  }
  if (changes.empty()) {
    manifest_.run = stored->run;
    manifest_.workers = stored->workers;
    manifest_.checkpoints = stored->checkpoints;
    manifest_.identity = identify(job, tolerated_workers(request, stored->workers));
    if (manifest_.identity == stored->identity) return;
    events.warn("resuming with another build of the program; its declared state fits");
  } else if (request.run_folder.empty()) {
    events.warn("starting again, not resuming the unfinished run of this command: " + changes);
  } else {
    throw InputError(fmt::format(
        "{} holds the checkpoints of another run: {}. Add --fresh to discard them, or name "
        "another --run-dir",
        request.run_folder.native(), changes));
  }
}

Epoch StoredRun::claim() {
  const bool resumes = checkpoint().has_value();
  // A root that was given up for dead may still be using the epochs of the manifests that go.
  const std::uint64_t taken =
      resumes ? 0 : ManifestChain::last_number(*store_.files, store_.folder);
  if (!resumes) clear(store_, !repeats_earlier_);
  make_run_folders(store_);
  if (!recovers_) return first_epoch(1);
  if (!resumes) chain_.emplace(*store_.files, folder());
  chain_->pass_over(taken);
  const Epoch epoch = first_epoch(chain_->claim(manifest_));
  if (resumes) {
    remove_logs(store_);
    remove_parts();
  }
  return epoch;
}

void StoredRun::commit(const std::vector<Checkpoint>& checkpoints) {
  Manifest next = manifest_;
  next.checkpoints = checkpoints;
  chain_->commit(next);
  manifest_ = std::move(next);
}

std::optional<std::string> StoredRun::remove_parts() const {
  return trouble_with([&] { engine::remove_parts(store_); });
}

std::optional<std::string> StoredRun::remove_all() const {
  return trouble_with([&] {
    clear(store_);
    if (!recovers_) store_.files->remove(store_.folder);
  });
}

std::optional<std::uint64_t> StoredRun::checkpoint() const {
  if (checkpoints().empty()) return std::nullopt;
  return checkpoints().back().cue.superstep;
}

}  // namespace understudy::engine
