#include "runs/launch/locked_run.hpp"

#include "runs/inputs/bad_record_lists.hpp"

namespace understudy::engine {

LockedRun::LockedRun(const LaunchContext& context, ResolvedRequest& resolved,
                     const CommandKeys& keys)
    : lock(lock_run_folder(context.files, resolved.request, keys)),
      staged(lock->folder(), resolved.job, context.stop_requested),
      pre_run(call_before_run(resolved.request, resolved.job)),
      planned{resolved.request, resolved.job, keys, pre_run, context.stop_requested},
      unfinished(find_unfinished_runs(context.files, planned)),
      stored(context.files, planned, enter_unfinished_run(),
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
const FolderLock& LockedRun::enter_unfinished_run() {
  if (unfinished.to_resume) {
    staged.move_to(unfinished.to_resume->folder(), planned.job);
    lock = std::move(unfinished.to_resume);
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
  if (end.taken_over) return staged.leave();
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
  if (end.replayable && !end.checkpoint && !planned.job.piped.empty()) staged.leave();
}

}  // namespace understudy::engine
