#include "actors/runtime/standalone_replay.hpp"

#include <fmt/core.h>

#include "actors/runtime/job_folders.hpp"
#include "actors/runtime/job_instance.hpp"
#include "persistence/load_notes.hpp"
#include "persistence/mailbox_log.hpp"
#include "understudy/job.hpp"

namespace understudy::engine {
namespace {

class StandaloneReplay {
 public:
  explicit StandaloneReplay(const ReplayPlan& plan)
      : plan_(plan),
        start_(std::get<Start>(plan.start.body)),
        self_{plan.start.to.worker, plan.start.to.attempt.next()},
        buffers_(std::vector<bool>(plan.start.attempt_table->size())),
        job_(make_job(), self_.worker, static_cast<std::uint32_t>(plan.start.attempt_table->size()),
             buffers_),
        log_(plan.store, self_.worker, start_.epoch, self_.attempt) {}

  void run_all() {
    const RoundHeader& first = start_.releases.front().header;
    if (plan_.until && *plan_.until < first.superstep) {
      throw InputError(fmt::format("--until {} is before superstep {}, where the replay starts",
                                   *plan_.until, first.superstep));
    }
    plan_.on_place({Phase::kLoad});
    Mailbox mailbox = start_.checkpoint ? restore(first) : load(first);
    for (const Release& release : start_.releases) {
      if (release.header.phase == Phase::kLoad) continue;
      if (plan_.until && release.header.superstep > *plan_.until) return;
      if (&release.header != &first) add_logged(release, mailbox);
      mailbox = run(release, std::move(mailbox));
    }
  }

 private:
  std::unique_ptr<Job> make_job() const {
    std::unique_ptr<Job> job = plan_.services.make_job(false);
    give_folders_for_replay(*job, plan_.store, self_.worker);
    return job;
  }

  Mailbox restore(const RoundHeader& header) {
    WorkerCheckpoints checkpoints(plan_.store, self_.worker, start_.epoch, self_.attempt);
    Mailbox mailbox;
    job_.restore([&](const auto& sink) {
      mailbox = checkpoints.restore(header.round, start_.checkpoint.value(), sink);
    });
    plan_.inform(fmt::format("restored the checkpoint of superstep {}", header.superstep));
    return mailbox;
  }

  Mailbox load(const RoundHeader& header) {
    const auto refuse = []() -> Mailbox {
      throw InputError(
          "the run failed before its first checkpoint, and this worker cannot load without the "
          "others. To debug it, run the job with --processes 0");
    };
    const auto kept = [&](WorkerId worker) {
      return read_load_notes(plan_.store, worker, start_.epoch);
    };
    if (header.round <= Round(1)) {
      job_.load({[&](const RoundResult&) { return refuse(); }, [](std::span<const std::byte>) {}});
    } else if (!job_.reload(kept)) {
      refuse();
    }
    plan_.inform("loaded from the input");
    return {};
  }

  void add_logged(const Release& release, Mailbox& mailbox) {
    if (release.expected.size() == release.expected.count(self_.worker)) return;
    std::optional<Mailbox> logged = log_.read(release.header.round);
    if (!logged) {
      throw InputError(fmt::format("the log of worker {} lacks the messages that it received {}",
                                   self_.worker.value, describe(place_at(release.header))));
    }
    mailbox.merge(*logged);
  }

  /// Returns the worker's batches to itself.
  Mailbox run(const Release& release, Mailbox mailbox) {
    const RoundHeader& header = release.header;
    plan_.on_place(place_at(header));
    RoundResult result;
    const PartOwner owner{self_.worker, start_.epoch, self_.attempt, header.superstep, true};
    plan_.services.write_parts(plan_.store, owner, [&](Output& output) {
      if (header.phase == Phase::kFinish) return job_.finish(header, std::move(mailbox), output);
      result = job_.relaying() ? job_.relay(std::move(mailbox), true)
                               : job_.superstep(release, std::move(mailbox), output, true);
    });
    for (const std::string& note : result.summary.notes) {
      plan_.inform(fmt::format("superstep {}: {}", header.superstep, note));
    }
    if (release.digest && release.digest != result.summary.digest &&
        !std::exchange(diverged_, true)) {
      plan_.inform(fmt::format("warning: superstep {} sent other messages or aggregates in the run",
                               header.superstep));
    }
    std::erase_if(result.outbox, [&](const auto& entry) { return entry.first != self_.worker; });
    return std::move(result.outbox);
  }

  const ReplayPlan& plan_;
  const Start& start_;
  Address self_;
  BatchBuffers buffers_;
  JobInstance job_;
  MailboxLog log_;
  bool diverged_ = false;
};

}  // namespace

void replay_alone(const ReplayPlan& plan) { StandaloneReplay(plan).run_all(); }

}  // namespace understudy::engine
