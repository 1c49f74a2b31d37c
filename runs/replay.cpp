#include "runs/replay.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/solo.hpp"
#include "kernels/threads.hpp"
#include "persistence/kept_releases.hpp"
#include "runs/declarations.hpp"
#include "runs/identity.hpp"
#include "runs/known_run.hpp"
#include "runs/manifest_upgrade.hpp"

namespace understudy::engine {

RunEnd replay(const ReplayRequest& request) {
  const std::optional<Manifest> manifest = manifest_of(request.run);
  const RunStore store{&real_file_system(), request.run.run_dir,
                       manifest ? manifest->run : RunId()};
  const std::optional<KeptReleases> kept = manifest ? read_kept_releases(store) : std::nullopt;
  if (!kept) {
    throw InputError(fmt::format(
        "run {} has kept nothing to replay. A run does so when it fails with --recovery confined, "
        "until it is started again or cleaned",
        request.run.id));
  }
  const auto start = std::ranges::find(kept->starts, request.worker,
                                       [](const Order& order) { return order.to.worker; });
  if (start == kept->starts.end()) {
    throw InputError(fmt::format("run {} has no worker {}; it began with workers 0 to {}",
                                 request.run.id, request.worker.value, manifest->workers - 1));
  }
  const JobDescription job = decode_job(kept->job_description);
  const std::string obstacle =
      misfit(upgraded(*manifest, job).declared, declared_by(*request.job.make()));
  if (!obstacle.empty()) throw InputError("this build cannot replay the run: " + obstacle);

  set_kernel_threads(request.threads);
  Place place;
  try {
    replay_alone({make_services(request.job, job), store, *start, request.until, request.inform,
                  [&](Place next) { place = next; }});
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
