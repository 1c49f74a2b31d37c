#include "actors/runtime/standalone_replay.hpp"

#include <fmt/format.h>

#include "actors/job/job_folders.hpp"
#include "actors/job/job_instance.hpp"
#include "actors/runtime/stored_rounds.hpp"
#include "persistence/load_notes.hpp"
#include "understudy/job.hpp"

namespace understudy::engine {
namespace {

class StandaloneReplay {
 public:
  explicit StandaloneReplay(const ReplayPlan& plan)
      : plan_(plan),
        point_(plan.kept.point),
        rounds_(stored_rounds(plan)),
        job_(make_job(), plan.worker, static_cast<std::uint32_t>(point_.workers.size()), *rounds_) {
  }

  void run_all() try {
    if (plan_.until && *plan_.until < point_.header.superstep) {
      throw InputError(fmt::format("--until {} is before superstep {}, where the replay starts",
                                   *plan_.until, point_.header.superstep));
    }
    plan_.on_place({Phase::kLoad});
    const CheckpointFiles& files = point_.workers[plan_.worker.value].checkpoint;
    files.empty() ? load() : restore(files);
    while (rounds_->header().phase != Phase::kLoad && run(rounds_->header())) {
    }
  } catch (const StoredRounds::End&) {
    return;
  }

 private:
  std::unique_ptr<Job> make_job() const {
    std::unique_ptr<Job> job = plan_.services.make_job(false);
    give_folders_for_replay(*job, plan_.store, plan_.worker);
    return job;
  }

  void restore(const CheckpointFiles& files) {
    WorkerCheckpoints checkpoints(plan_.store, plan_.worker, point_.epoch, Attempt());
    job_.restore(
        [&](const auto& sink) { return checkpoints.restore(point_.header.round, files, sink); });
    plan_.inform(fmt::format("restored the checkpoint of superstep {}", point_.header.superstep));
  }

  void load() {
    const auto refuse = [] {
      throw InputError(
          "the run failed before its first checkpoint, and this worker cannot load without the "
          "others. To debug it, run the job with --processes 0");
    };
    const auto kept = [&](WorkerId worker) {
      return read_load_notes(plan_.store, worker, point_.epoch);
    };
    if (point_.header.round == Round(0)) {
      job_.load({[&](const Share&) { refuse(); }, [](std::span<const std::byte>) {}});
    } else if (!job_.reload(point_.header.round, kept)) {
      refuse();
    }
    plan_.inform("loaded from the input");
  }

  /// Returns whether a superstep or the finish phase follows.
  bool run(RoundHeader header) {  // NOLINT(performance-unnecessary-value-param): rounds change it.
    if (plan_.until && header.superstep > *plan_.until) return false;
    plan_.on_place(place_at(header));
    Share ending;
    const PartOwner owner{plan_.worker, point_.epoch, Attempt(), header.superstep, true};
    plan_.services.write_parts(plan_.store, owner, [&](Output& output) {
      if (header.phase == Phase::kFinish) return job_.finish(header, output);
      ending = job_.superstep(header, output);
    });
    if (header.phase == Phase::kFinish) return false;
    job_.end_round(ending);
    return true;
  }

  const ReplayPlan& plan_;
  const ReplayPoint& point_;
  std::unique_ptr<StoredRounds> rounds_;
  JobInstance job_;
};

}  // namespace

void replay_alone(const ReplayPlan& plan) { StandaloneReplay(plan).run_all(); }

}  // namespace understudy::engine
