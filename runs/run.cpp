#include "runs/run.hpp"

#include <atomic>
#include <system_error>

#include "formats/mapped_file.hpp"
#include "persistence/kept_releases.hpp"
#include "runs/bad_lists.hpp"
#include "runs/before_run.hpp"
#include "runs/cache.hpp"
#include "runs/default_folder.hpp"
#include "runs/devices.hpp"
#include "runs/failure_files.hpp"
#include "runs/fired_drills.hpp"
#include "runs/hosting.hpp"
#include "runs/input_hasher.hpp"
#include "runs/log_folder.hpp"
#include "runs/machine.hpp"
#include "runs/names.hpp"
#include "runs/publisher.hpp"
#include "runs/recorder.hpp"
#include "runs/snapshot_owner.hpp"
#include "runs/staged_inputs.hpp"
#include "runs/stored_run.hpp"
#include "supervision/tree.hpp"
#include "supervision/worker_process.hpp"

namespace understudy::engine {
namespace {

/// Construction checks the request and takes the run directory; it changes nothing that is stored.
class Launcher {
 public:
  Launcher(const RunRequest& request, FileSystem& files, EventStream& events, StopSwitch& stop,
           Recorder* recorder)
      : request_(request),
        files_(files),
        events_(events),
        stop_(stop),
        recorder_(recorder),
        job_(describe_job(request)),
        devices_(choose_devices(request)),
        publisher_(request, job_),
        lock_(lock_run_folder(files, request, job_, publisher_.main_path())),
        staged_(lock_->folder(), job_, stop_requested_),
        consultation_(consult(request, job_)),
        unfinished_(find_unfinished_runs(files, planned(), publisher_.main_path())),
        stored_(files, planned(), enter_unfinished_run(),
                choose_workers(request, input_bytes(job_), cores_, devices_.ordinals.size()),
                events),
        options_(lay_out(request, stored_.workers(), cores_, devices_.ordinals)) {
    check_bad_lists(request, job_);
    if (const auto supersteps = consultation_.expected_supersteps) {
      options_.recovery.expected_last_superstep = *supersteps - 1;
    }
  }

  RunEnd execute() {
    if (recorder_ != nullptr) recorder_->on_job(job_, publisher_.files());
    if (const std::optional<RunEntry> earlier = look_up()) return reuse(*earlier);
    if (options_.cluster) hosting_.emplace(request_, [this] { abort(); });
    if (!request_.scratch_folder.empty()) logs_.emplace(request_.scratch_folder);
    if (recorder_ != nullptr) recorder_->begin(stored_.store().run, stored_.folder());

    RunEnd end;
    try {
      TreePlan plan = start();
      if (logs_) plan.store.log_folder = logs_->path();
      if (hosting_) hosting_->open(plan, devices_.model);
      end = supervise(std::move(plan));
    } catch (...) {
      end = end_by_current_exception();
    }
    end.job_may_be_running = options_.processes == 0 && (job_interrupted_ || !has_output(end));
    end.supersteps = std::max(supersteps_, stored_.checkpoint().value_or(0));
    end.attempts = attempts_;
    if (const auto trouble = failures_ ? failures_->finish() : std::nullopt) {
      events_.warn("a failed attempt is not on record: " + *trouble);
    }
    if (end.replayable && logs_) logs_->save_to(stored_.folder());
    end.taken_over = hosting_ && !hosting_->holds_run();
    hosting_.reset();
    if (!end.taken_over) tidy(end);
    const bool replay_needs_pipes = end.replayable && !end.checkpoint && !job_.piped.empty();
    if (end.taken_over || replay_needs_pipes) staged_.leave();
    return end;
  }

 private:
  static bool has_output(const RunEnd& end) { return exit_status(end.status) == 0; }

  PlannedLaunch planned() { return {request_, job_, consultation_, stop_requested_}; }

  // Which run a command resumes depends on its pipes, which were copied into a new directory.
  const FolderLock& enter_unfinished_run() {
    if (unfinished_.to_resume) {
      staged_.move_to(unfinished_.to_resume->folder(), job_);
      lock_ = std::move(unfinished_.to_resume);
    }
    return *lock_;
  }

  std::string key_for_cache() const {
    return cache_key(request_.job, job_, stored_.workers(), devices_.model);
  }

  std::optional<RunEntry> look_up() {
    if (!request_.cache || options_.recovery.keep_final) return std::nullopt;
    try {
      complete_digests(job_, stop_requested_);
      return find_cached(key_for_cache());
    } catch (const std::runtime_error& error) {
      events_.warn(std::string("--cache cannot look for an earlier run: ") + error.what());
      return std::nullopt;
    }
  }

  RunEnd reuse(const RunEntry& earlier) {
    publisher_.remove_leftovers(stored_.folder());
    return delivered(
        end_of_cached(earlier),
        publisher_.publish_copies(files_, stored_.folder(), earlier.outputs, stop_requested_));
  }

  RunEnd delivered(RunEnd end, const Publisher::Delivered& published) {
    for (const Event& event : published.events) events_.happened(event);
    if (published.stopped) return {.status = RunStatus::kStopped};
    end.rows += published.rows;
    warn_of_unfired_drills(job_.staging_folder, request_.drills, events_);
    for (const auto& [name, path] : publisher_.files()) {
      end.stamps[name] = stamps_at(path);
      if (!request_.name.empty()) end.output_digests[name] = digest_at(path);
    }
    for (const auto& [name, input] : job_.files) {
      if (!input.content.digest.empty())
        end.input_digests[digest_key(input)] = input.content.digest;
    }
    const auto bad = end.results.find("bad_records");
    const bool whole =
        end.status == RunStatus::kSucceeded && (bad == end.results.end() || bad->second == 0);
    if (whole && of_one_making_ && publisher_.made_only_files()) end.cache_key = key_for_cache();
    return end;
  }

  TreePlan start() {
    publisher_.remove_leftovers(stored_.folder());
    for (const auto& lock : std::exchange(unfinished_.to_discard, {})) remove_stored_run(*lock, "");
    hasher_.emplace(job_);
    if (stored_.is_of_release_1()) snapshot_owner_.adopt();
    const Epoch epoch = stored_.claim(job_);
    if (!stored_.checkpoint()) remove_bad_lists(job_);
    if (options_.recovery.mode != RecoveryMode::kOff) failures_.emplace(plain_store(), epoch);
    const bool recorded = recorder_ != nullptr && !recorder_->folder().empty();
    events_.started({job_.name, options_, stored_.folder(), request_.output, stored_.checkpoint(),
                     hosting_ ? hosting_->address().text() : "", recorded ? recorder_->id() : "",
                     consultation_.expected_supersteps});
    for (const std::string& warning : unfinished_.warnings) events_.warn(warning);
    if (!devices_.note.empty()) events_.happened(event::Note{devices_.note});
    return {.options = options_,
            .store = plain_store(),
            .epoch = epoch,
            .checkpoints = stored_.checkpoints(),
            .drills = request_.drills,
            .output_folder = recorded ? recorder_->folder() : "",
            .services = make_services(request_.job, job_),
            .job_description = encode(job_),
            .commit =
                [this](const std::vector<Checkpoint>& kept) {
                  require_run();
                  stored_.add_digests(hasher_->ready());
                  stored_.commit(kept);
                },
            .publish = [this](const Snapshot& snapshot) { return publish(snapshot); },
            .notify = [this](const Event& event) { observe(event); },
            .keep_starts = [this](std::vector<Order> starts) { starts_ = std::move(starts); }};
  }

  // For files that are not worth freeing disk space for, and for workers, which do that themselves.
  RunStore plain_store() const {
    RunStore store = stored_.store();
    store.files = &files_;
    return store;
  }

  std::vector<Event> publish(const Snapshot& snapshot) {
    require_run();
    std::vector<Event> events;
    if (!claimed_snapshots_) {
      events = snapshot_owner_.claim(stored_.stale_snapshots_from());
      stored_.forget_stale_snapshots();
      claimed_snapshots_ = true;
    }
    std::ranges::move(publisher_.publish_snapshots(stored_.store(), stored_.folder(), snapshot),
                      std::back_inserter(events));
    return events;
  }

  RunEnd supervise(TreePlan plan) {
    const MappedFile::FaultListener fault_listener(
        std::bind_front(&Launcher::on_mapping_fault, this));
    Tree tree(std::move(plan));
    const StopSwitch::Connection connection(stop_, [&] { tree.stop(); });
    const Outcome outcome = tree.wait();
    for (const auto& [name, digest] : hasher_->ready()) job_.files.at(name).content.digest = digest;
    if (const std::string* file = shrunk_input_) throw InputError(*file + MappedFile::kFault);
    keep_for_replay();
    // A node that was turned away is the better cause than the end of its ssh.
    const bool failed = std::holds_alternative<Failed>(outcome);
    if (hosting_ && (!failed || !hosting_->holds_run())) hosting_->require_sound();
    RunEnd end = std::visit([&](const auto& one) { return conclude(one); }, outcome);
    tree.dismiss_nodes(has_output(end) ? Outcome(Succeeded{}) : Outcome(Stopped{}));
    return end;
  }

  void observe(const Event& event) {
    if (const auto* released = std::get_if<event::Released>(&event)) {
      supersteps_ = released->place.superstep;
    } else if (const auto* started = std::get_if<event::WorkerStarted>(&event)) {
      ++attempts_;
      if (!started->device && !devices_.ordinals.empty()) of_one_making_ = false;
      if (hosting_) hosting_->on_started();
    }
    events_.happened(event);
    if (const auto* failed = std::get_if<event::WorkerFailed>(&event)) on_failure(*failed);
  }

  // With --processes 0, a worker's thread has touched a page that its file no longer has.
  bool on_mapping_fault(const std::string& file) {
    const auto is_within = [&](const auto& input) { return file.starts_with(input.second); };
    if (!std::ranges::any_of(job_.inputs, is_within) &&
        !job_.stamps.contains(std::filesystem::weakly_canonical(file))) {
      return false;
    }
    shrunk_input_ = &file;  // That thread never goes on, so its file stays.
    abort();
    return true;
  }

  void abort() {
    stop_.press();
    stop_.press();
  }

  // A root that was taken over may only just have woken, and its successor may be done.
  void require_run() {
    if (hosting_ && !hosting_->holds_run()) hosting_->require_sound();
  }

  void on_failure(const event::WorkerFailed& failed) {
    job_interrupted_ = true;
    last_failed_ = failed.failure.culprit.value_or(failed.worker);
    if (failures_) failures_->add(failed);
  }

  void keep_for_replay() {
    if (starts_.empty() || !last_failed_ || (hosting_ && !hosting_->holds_run())) return;
    replayable_ = best_effort([&] {
      write_kept_releases(plain_store(), {encode(job_), std::move(starts_)});
    });
  }

  RunEnd conclude(const Succeeded& succeeded) {
    RunEnd end{.status = succeeded.dropped.empty() ? RunStatus::kSucceeded : RunStatus::kPartial,
               .dropped = succeeded.dropped};
    for (const WorkerOutput& output : succeeded.outputs) {
      end.results.insert(output.results.begin(), output.results.end());
      for (const auto& [name, count] : output.counts) end.counters[name] += count;
    }
    report_bad_lists(job_, events_, end);
    if (publisher_.files().size() != job_.results.size()) events_.flush();
    return delivered(std::move(end), publisher_.publish(stored_.store(), stored_.folder(),
                                                        succeeded.outputs, stop_requested_));
  }

  static RunEnd conclude(const Stopped& /*stopped*/) { return {.status = RunStatus::kStopped}; }

  RunEnd conclude(const Failed& failed) const {
    RunStatus status = RunStatus::kFailed;
    if (failed.kind == FailureKind::kBadInput) status = RunStatus::kRefused;
    if (failed.kind == FailureKind::kLimitReached) status = RunStatus::kUnavailable;
    if (is_of_device(failed.kind) || failed.kind == FailureKind::kNodeLost)
      status = RunStatus::kUnavailable;
    return {
        .status = status,
        .error = failed.message,
        .stack_trace = failed.stack_trace,
        .failure_kind = failed.kind,
        .replayable = replayable_ && status == RunStatus::kFailed ? last_failed_ : std::nullopt};
  }

  bool worth_keeping(const RunEnd& end) const {
    if (has_output(end)) return options_.recovery.keep_final && stored_.checkpoint();
    if (stored_.checkpoint()) return true;
    std::error_code absent;
    const bool has_folders = exists(stored_.store().job_folders(), absent);
    return failures_ &&
           (end.status == RunStatus::kFailed || (has_folders && end.status == RunStatus::kStopped));
  }

  void tidy(RunEnd& end) {
    const bool keep = worth_keeping(end);
    if (keep) {
      end.checkpoint = stored_.checkpoint();
      end.kept_folder = stored_.folder();
    }
    if (!end.checkpoint) snapshot_owner_.release();
    const auto trouble = !keep             ? stored_.remove_all()
                         : has_output(end) ? stored_.remove_all_but_checkpoint()
                                           : stored_.remove_parts();
    if (trouble) events_.warn("some of the run's files are left behind: " + *trouble);
  }

  const RunRequest& request_;
  FileSystem& files_;
  EventStream& events_;
  StopSwitch& stop_;
  std::function<bool()> stop_requested_ = [this] { return stop_.pressed(); };
  Recorder* recorder_;
  std::uint32_t cores_ = usable_cores();
  JobDescription job_;
  DeviceChoice devices_;
  Publisher publisher_;
  std::unique_ptr<FolderLock> lock_;
  StagedInputs staged_;
  Consultation consultation_;
  UnfinishedRuns unfinished_;
  StoredRun stored_;
  TreeOptions options_;
  SnapshotOwner snapshot_owner_{stored_.store().run, publisher_.files(), job_};
  bool claimed_snapshots_ = false;
  std::optional<LogFolder> logs_;
  std::optional<Hosting> hosting_;
  std::optional<FailureFiles> failures_;  ///< Once a run that stores anything has been claimed.
  std::optional<InputHasher> hasher_;
  /// This launch has computed all of it, on one kind of device.
  bool of_one_making_ = !stored_.checkpoint();
  bool job_interrupted_ = false;
  std::uint64_t supersteps_ = 0;
  std::uint64_t attempts_ = 0;
  std::optional<WorkerId> last_failed_;
  bool replayable_ = false;
  std::vector<Order> starts_;  ///< What `replay` needs, once the run has failed.
  std::atomic<const std::string*> shrunk_input_ = nullptr;
};

}  // namespace

void StopSwitch::press() {
  const std::lock_guard guard(mutex_);
  if (presses_ == 2) return;
  ++presses_;
  if (stop_) stop_();
}

bool StopSwitch::pressed() const {
  const std::lock_guard guard(mutex_);
  return presses_ != 0;
}

void StopSwitch::connect(std::function<void()> stop) {
  const std::lock_guard guard(mutex_);
  stop_ = std::move(stop);
  for (int press = 0; stop_ && press < presses_; ++press) stop_();
}

RunEnd run(const RunRequest& request, FileSystem& files, EventStream& events, StopSwitch& stop,
           Recorder* recorder) {
  try {
    return Launcher(request, files, events, stop, recorder).execute();
  } catch (const StoppedBeforeStart&) {
    return {.status = RunStatus::kStopped};
  } catch (...) {
    return end_by_current_exception();
  }
}

void serve_if_worker_process(std::span<const detail::JobType> jobs) {
  serve_as_worker_process([jobs](const std::string& job) { return make_services(jobs, job); });
}

}  // namespace understudy::engine
