#include "runs/launch/locked_run.hpp"

#include "runs/inputs/bad_record_lists.hpp"

namespace understudy::engine {

LockedRun::LockedRun(const LaunchContext& context, ResolvedRequest& resolved,
                     const CommandKeys& keys)
    : lock(lock_run_folder(context.files, resolved.request, keys)),
      lease_listener(std::in_place, context, lock->lease()),
      logs(LogFolder::for_run(lock->folder(), resolved.request.scratch_folder)),
      staged(context.files, {.folder = lock->folder(), .log_folder = logs ? logs->path() : ""},
             resolved.job,
             resolved.request.takeover ? std::optional(resolved.request.takeover->pipes)
                                       : std::nullopt,
             context.stop_requested),
      pre_run(call_before_run(resolved.request, resolved.job)),
      planned{resolved.request, resolved.job, keys, pre_run, context.stop_requested},
      unfinished(find_unfinished_runs(context.files, planned)),
      stored(context.files, planned, enter_unfinished_run(context),
             choose_workers(resolved.request, input_bytes(resolved.job), usable_cores(),
                            resolved.devices.ordinals.size()),
             context.events),
      options(
          lay_out(resolved.request, stored.workers(), usable_cores(), resolved.devices.ordinals)),
      snapshot_owner(stored.store().run, resolved.publisher.files(), resolved.job,
                     resolved.publisher.s3()) {
  check_bad_lists(resolved.request, resolved.job);
  if (const auto supersteps = pre_run.expected_supersteps) {
    options.recovery.expected_last_superstep = *supersteps - 1;
  }
}

// Which run a command resumes depends on its pipes, which were copied into a new directory.
const FolderLock& LockedRun::enter_unfinished_run(const LaunchContext& context) {
  if (unfinished.to_resume) {
    staged.move_to(unfinished.to_resume->folder(), planned.job);
    lease_listener.reset();
    lock = std::move(unfinished.to_resume);
    lease_listener.emplace(context, lock->lease());
  }
  return *lock;
}

bool LockedRun::worth_keeping(const RunEnd& end, bool has_failure_records) const {
  if (end.has_output()) return options.recovery.keep_final && stored.checkpoint();
  if (stored.checkpoint()) return true;
  std::error_code absent;
  const bool has_folders = exists(stored.store().job_folders(), absent);
  return has_failure_records &&
         (end.status == RunStatus::kFailed || (has_folders && end.status == RunStatus::kStopped));
}

void LockedRun::clean_up(RunEnd& end, bool has_failure_records, EventStream& events) {
  // Without an end in the lease, the run may go on under another root.
  if (const Lease* lease = lock->lease();
      lease != nullptr && !lease->record().has_ended() &&
      (lease->is_open() || end.taken_over || planned.request.takeover)) {
    end.checkpoint = stored.checkpoint();
    end.kept_folder = stored.folder();
    const std::optional<LeaseRecord> last =
        end.taken_over ? newest_lease(stored.folder()) : std::nullopt;
    if (last && last->released && last->state == LeaseState::kSucceeded &&
        last->run.launch == lease->record().run.launch && !options.recovery.keep_final) {
      remove_late_files(stored.folder());
    }
    return staged.set_kept(true);
  }
  const bool keep = worth_keeping(end, has_failure_records);
  if (keep) {
    end.checkpoint = stored.checkpoint();
    end.kept_folder = stored.folder();
  }
  if (!end.checkpoint) snapshot_owner.release();
  const std::optional<Error> error = !keep              ? stored.remove_all()
                                     : end.has_output() ? stored.remove_all_but_checkpoint()
                                                        : stored.remove_parts();
  if (error) events.warn("some of the run's files are left behind: " + error->message);
  // Without a checkpoint, `replay` loads from the copies of the pipes.
  staged.set_kept(end.replayable && !end.checkpoint && !planned.job.piped.empty());
}

}  // namespace understudy::engine
