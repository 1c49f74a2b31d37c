#include "runs/launch/run.hpp"

#include "runs/launch/execution.hpp"
#include "runs/launch/job_factory.hpp"
#include "runs/launch/publish_result.hpp"
#include "runs/registry/recorder.hpp"
#include "supervision/process/worker_process.hpp"

namespace understudy::engine {

RunEnd run(const RunRequest& request, FileSystem& files, EventStream& events, StopSwitch& stop,
           Recorder* recorder) try {
  const LaunchContext context(request, files, events, stop, recorder);
  ResolvedRequest resolved(request, context.files.s3());
  const CommandKeys keys = identify_command(request, resolved.job, resolved.publisher.main_path());
  LockedRun locked(context, resolved, keys);
  if (recorder != nullptr) recorder->on_job(resolved.job, resolved.publisher.files());
  if (std::optional<RunEnd> cached = publish_cached_result(context, resolved, locked))
    return *cached;

  Execution execution(context, resolved, locked);
  RunEnd end;
  try {
    const Outcome outcome = execution.run();
    end = publish_result(context, resolved, locked, outcome, execution.is_cacheable());
  } catch (...) {
    end = end_by_current_exception();
  }
  // The outputs may be published by now, so a lack of memory must not change how the run has ended.
  try {
    execution.finish(end);
    locked.clean_up(end, execution.has_failure_records(), events);
  } catch (const std::bad_alloc&) {
    events.warn("some of the run's files are left behind: out of memory");
  }
  return end;
} catch (const FolderInUse& used) {
  RunEnd end = end_by_current_exception();
  if (!is_run_of(request, newest_lease(used.folder))) return end;
  end.taken_over = true;
  end.joins_with.emplace();
  end.kept_folder = used.folder;
  return end;
} catch (const StoppedBeforeStart&) {
  return {.status = RunStatus::kStopped};
} catch (...) {
  return end_by_current_exception();
}

void serve_if_worker_process(std::span<const detail::JobType> jobs) {
  serve_as_worker_process([jobs](const std::string& job) { return make_services(jobs, job); });
}

}  // namespace understudy::engine
