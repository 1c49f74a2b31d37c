#include "runs/launch/replay.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/runtime/standalone_replay.hpp"
#include "base/files/paths.hpp"
#include "kernels/threads.hpp"
#include "runs/directory/declarations.hpp"
#include "runs/directory/manifest_upgrade.hpp"
#include "runs/launch/identity.hpp"
#include "runs/launch/job_factory.hpp"
#include "runs/registry/run_lookup.hpp"
#include "storage/storage.hpp"

namespace understudy::engine {
namespace {

// Release 1.0 stored no digests, so the size and time of each file are all there is to compare.
void require_same_stamps(const JobDescription& job) {
  for (const auto& [path, stamp] : job.stamps) {
    if (without_changes_of_status(fresh_stamp_of(path)) != without_changes_of_status(stamp)) {
      throw InputError(path + " has changed since the run, so the run cannot be replayed");
    }
  }
}

}  // namespace

RunEnd replay(const ReplayRequest& request) {
  const std::optional<Manifest> manifest = manifest_of(request.run);
  const RunStore store{&storage(), request.run.run_dir, manifest ? manifest->run : RunId()};
  const std::optional<KeptReplay> kept = manifest ? read_kept_replay(store) : std::nullopt;
  if (!kept) {
    throw InputError(fmt::format(
        "run {} has kept nothing to replay. Only a run that failed with --recovery confined can be "
        "replayed, until it is started again or cleaned",
        request.run.id));
  }
  const std::vector<ReplayPoint::Worker>& workers = kept->point.workers;
  if (request.worker.value >= workers.size() || workers[request.worker.value].dropped) {
    throw InputError(fmt::format("run {} has no worker {}; it began with workers 0 to {}",
                                 request.run.id, request.worker.value, manifest->workers - 1));
  }
  JobDescription job = decode_job(kept->job_description);
  for (auto& [name, setup] : job.setups) {
    if (is_url(store.folder)) setup.unpacked.clear();  // It was on the root's own disk.
  }
  const std::string obstacle =
      incompatibility(upgraded(*manifest, job).declared, declared_by(*request.job.make()));
  if (!obstacle.empty()) throw InputError("this build cannot replay the run: " + obstacle);

  if (job.files.empty() && workers[request.worker.value].checkpoint.empty())
    require_same_stamps(job);

  set_kernel_threads(request.threads);
  Place place;
  try {
    replay_alone({make_services(request.job, job), store, *kept, request.worker, request.until,
                  request.inform, [&](Place next) { place = next; }});
  } catch (...) {
    RunEnd end = end_by_current_exception();
    end.error =
        fmt::format("worker {} failed {}: {}", request.worker.value, describe(place), end.error);
    return end;
  }
  request.inform(
      fmt::format("worker {} did not fail; it ended {}", request.worker.value, describe(place)));
  return {.status = RunStatus::kSucceeded};
}

}  // namespace understudy::engine
