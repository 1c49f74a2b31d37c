#include "actors/solo.hpp"

#include <fmt/core.h>

#include "actors/job_folders.hpp"
#include "actors/job_instance.hpp"
#include "persistence/load_notes.hpp"
#include "persistence/mailbox_log.hpp"
#include "understudy/job.hpp"

namespace understudy::engine {
namespace {

class Soloist {
 public:
  explicit Soloist(const Solo& solo)
      : solo_(solo),
        start_(std::get<Start>(solo.start.body)),
        self_{solo.start.to.worker, solo.start.to.attempt.next()},
        post_(std::vector<bool>(solo.start.roster->size())),
        job_(make_job(), self_.worker, static_cast<std::uint32_t>(solo.start.roster->size()),
             post_),
        log_(solo.store, self_.worker, start_.epoch, self_.attempt) {}

  void play() {
    const Cue& first = start_.releases.front().cue;
    if (solo_.until && *solo_.until < first.superstep) {
      throw InputError(fmt::format("--until {} lies before the checkpoint of superstep {}",
                                   *solo_.until, first.superstep));
    }
    solo_.on_place({Phase::kLoad});
    Mailbox mailbox = start_.checkpoint ? restore(first) : load(first);
    for (const Release& release : start_.releases) {
      if (release.cue.phase == Phase::kLoad) continue;
      if (solo_.until && release.cue.superstep > *solo_.until) return;
      if (&release.cue != &first) add_logged(release, mailbox);
      mailbox = run(release, std::move(mailbox));
    }
  }

 private:
  std::unique_ptr<Job> make_job() const {
    std::unique_ptr<Job> job = solo_.services.make_job(false);
    give_folders_for_replay(*job, solo_.store, self_.worker);
    return job;
  }

  Mailbox restore(const Cue& cue) {
    WorkerCheckpoints checkpoints(solo_.store, self_.worker, start_.epoch, self_.attempt);
    Mailbox mailbox;
    job_.restore([&](const auto& sink) {
      mailbox = checkpoints.restore(cue.round, start_.checkpoint.value(), sink);
    });
    solo_.inform(fmt::format("restored the checkpoint of superstep {}", cue.superstep));
    return mailbox;
  }

  Mailbox load(const Cue& cue) {
    const auto refuse = []() -> Mailbox {
      throw InputError(
          "the run failed before its first checkpoint, and this worker cannot load without the "
          "others. To debug it, run the job with --processes 0");
    };
    const auto kept = [&](WorkerId worker) {
      return read_load_notes(solo_.store, worker, start_.epoch);
    };
    if (cue.round <= Round(1)) {
      job_.load({[&](const RoundResult&) { return refuse(); }, [](std::span<const std::byte>) {}});
    } else if (!job_.reload(kept)) {
      refuse();
    }
    solo_.inform("loaded from the input");
    return {};
  }

  void add_logged(const Release& release, Mailbox& mailbox) {
    if (release.expected.size() == release.expected.count(self_.worker)) return;
    std::optional<Mailbox> logged = log_.read(release.cue.round);
    if (!logged) {
      throw InputError(fmt::format("the log of worker {} lacks the messages that it had {}",
                                   self_.worker.value, describe(place_at(release.cue))));
    }
    mailbox.merge(*logged);
  }

  /// Returns the worker's batches to itself.
  Mailbox run(const Release& release, Mailbox mailbox) {
    const Cue& cue = release.cue;
    solo_.on_place(place_at(cue));
    RoundResult result;
    const Author author{self_.worker, start_.epoch, self_.attempt, cue.superstep, true};
    solo_.services.write_parts(solo_.store, author, [&](Output& output) {
      if (cue.phase == Phase::kFinish) return job_.finish(cue, std::move(mailbox), output);
      result = job_.relaying() ? job_.relay(std::move(mailbox), true)
                               : job_.superstep(release, std::move(mailbox), output, true);
    });
    for (const std::string& note : result.summary.notes) {
      solo_.inform(fmt::format("superstep {}: {}", cue.superstep, note));
    }
    if (release.digest && release.digest != result.summary.digest &&
        !std::exchange(strayed_, true)) {
      solo_.inform(fmt::format("warning: superstep {} sent other messages or aggregates in the run",
                               cue.superstep));
    }
    std::erase_if(result.outbox, [&](const auto& entry) { return entry.first != self_.worker; });
    return std::move(result.outbox);
  }

  const Solo& solo_;
  const Start& start_;
  Address self_;
  PostOffice post_;
  JobInstance job_;
  MailboxLog log_;
  bool strayed_ = false;
};

}  // namespace

void replay_alone(const Solo& solo) { Soloist(solo).play(); }

}  // namespace understudy::engine
