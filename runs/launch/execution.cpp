#include "runs/launch/execution.hpp"

#include "base/files/paths.hpp"
#include "persistence/kept_replay.hpp"
#include "persistence/segment_files.hpp"
#include "runs/directory/stored_command.hpp"
#include "runs/inputs/bad_record_lists.hpp"
#include "runs/launch/job_factory.hpp"
#include "runs/registry/recorder.hpp"

namespace understudy::engine {
namespace {

// No other root has the descriptor through which a file was given, as in `- < edges.txt`.
std::string command_for_other_hosts(const ResolvedRequest& resolved) {
  StoredCommand command = decode_command(resolved.request.command);
  for (const auto& [name, given] : resolved.request.inputs) {
    const auto file = resolved.job.inputs.find(name);
    if (file == resolved.job.inputs.end() || resolved.job.piped.contains(name)) continue;
    if (!is_url(given) && follow(given).descriptor) command.pinned[name] = file->second;
  }
  return encode(command);
}

}  // namespace

Execution::Execution(const LaunchContext& context, ResolvedRequest& resolved, LockedRun& run)
    : context_(context), resolved_(resolved), run_(run) {
  const RunRequest& request = resolved.request;
  log_ = std::make_shared<HostLog>(run.options.workers, run.options.processes > 0
                                                            ? HostLog::Reach::kOtherProcesses
                                                            : HostLog::Reach::kThisProcess);
  if (run.options.cluster) cluster_root_.emplace(request, [this] { context_.stop.abort(); });
  if (context.recorder != nullptr)
    context.recorder->begin(run.stored.store().run, run.stored.folder());
}

Outcome Execution::run() {
  TreePlan plan = start();
  if (run_.logs) plan.store.log_folder = run_.logs->path();
  if (lease_ != nullptr) open_lease(plan);
  fault_listener_.emplace(std::bind_front(&Execution::on_mapping_fault, this));
  const StopSwitch::Connection on_loss(context_.lease_loss, tree_.emplace(std::move(plan)));
  const StopSwitch::Connection connection(context_.stop, *this);
  Outcome outcome = tree_->wait();

  JobDescription& job = resolved_.job;
  for (const auto& [name, digest] : hasher_->ready()) job.files.at(name).content.digest = digest;
  if (const std::string* file = shrunk_input_) throw InputError(*file + MappedFile::kFault);
  if (replay_point_ && last_failed_ && !has_lost_lease()) {
    replayable_ =
        best_effort([&] { write_kept_replay(plain_store(), encode(job), *replay_point_); });
  }
  if (has_lost_lease()) throw FatalError(kTakenOver);
  // If the run failed by refusing a node, that is a better error than the end of the node's ssh.
  if (cluster_root_ && !std::holds_alternative<Failed>(outcome)) cluster_root_->require_sound();
  return outcome;
}

void Execution::stop() {
  if (lease_ != nullptr && !hands_over()) lease_->announce_stop();
  tree_->stop();
}

void Execution::open_lease(TreePlan& plan) {
  const JobDescription& job = resolved_.job;
  if (cluster_root_) cluster_root_->open(plan, *lease_, resolved_.devices.model);
  plan.leaves_nodes = [this] { return has_lost_lease() || hands_over(); };
  lease_->open([&](LeaseRecord& lease) {
    RunSummary& run = lease.run;
    run.id = plan.store.run.value;
    run.build = build_id();
    if (!resolved_.request.takeover) run.command = command_for_other_hosts(resolved_);
    run.on_gpus = !resolved_.devices.ordinals.empty();
    run.pipes = job.piped;
    if (const auto& interpreted = resolved_.request.interpreted) {
      run.code_digest = interpreted->code_digest;
      run.data_digest = interpreted->data_digest;
    }
    if (cluster_root_) cluster_root_->describe(lease);
  });
  if (cluster_root_) cluster_root_->start_nodes();
}

bool Execution::hands_over() const {
  return context_.stop.leaves() && resolved_.request.cluster.hands_over && cluster_root_ &&
         cluster_root_->fails_over();
}

// It comes before the nodes are dismissed, so that none of them takes the end for a failure.
void Execution::end_lease(RunEnd& end) {
  const bool stopped = end.status == RunStatus::kStopped;
  if (lease_->is_open() && !(stopped && hands_over())) {
    const LeaseState state = end.has_output() ? LeaseState::kSucceeded
                             : stopped        ? LeaseState::kStopped
                                              : LeaseState::kFailed;
    if (!best_effort([&] { lease_->end(state, end.error); }) && !has_lost_lease()) {
      context_.events.warn("the run's files are left behind, since its lease cannot be reached");
    }
  }
  if (!has_lost_lease()) return;
  end = {.error = kTakenOver, .taken_over = true, .streamed = resolved_.publisher.streamed()};
  if (cluster_root_ && cluster_root_->fails_over()) end.joins_with = {cluster_root_->run_key()};
}

void Execution::finish(RunEnd& end) {
  if (lease_ != nullptr) end_lease(end);
  // Otherwise the tree tells the nodes of a failure as it ends.
  if (tree_ && end.has_output()) tree_->dismiss_nodes(Succeeded{});
  if (tree_ && end.status == RunStatus::kStopped) tree_->dismiss_nodes(Stopped{});
  tree_.reset();
  fault_listener_.reset();

  end.job_may_be_running = run_.options.processes == 0 && (last_failed_ || !end.has_output());
  end.supersteps = std::max(supersteps_, run_.stored.checkpoint().value_or(0));
  end.attempts = attempts_;
  if (replayable_ && end.status == RunStatus::kFailed && end.failure_kind)
    end.replayable = last_failed_;
  if (const std::optional<Error> error = failures_ ? failures_->finish() : std::nullopt) {
    context_.events.warn("could not record a failed attempt: " + error->message);
  }
  if (end.replayable) {
    SegmentFiles files(plain_store());
    if (run_.logs) run_.logs->save_to(run_.stored.folder());
    log_->save_to(files);
  }
  log_.reset();
  cluster_root_.reset();
}

TreePlan Execution::start() {
  auto& [request, job, devices, publisher] = resolved_;
  StoredRun& stored = run_.stored;
  context_.require_lease();
  if (lease_ != nullptr)
    publisher.fence(lease_->record().generation,
                    [&context = context_] { context.require_lease(); });
  publisher.remove_leftovers(stored.folder());
  for (const auto& lock : std::exchange(run_.unfinished.to_discard, {}))
    remove_stored_run(*lock, "");
  hasher_.emplace(job);
  if (stored.is_of_release_1()) run_.snapshot_owner.adopt();
  const Epoch epoch = stored.claim(job);
  if (!stored.checkpoint()) remove_bad_lists(job);
  if (run_.options.recovery.mode != RecoveryMode::kOff) failures_.emplace(plain_store(), epoch);

  const Recorder* recorder = context_.recorder;
  const bool recorded = recorder != nullptr && !recorder->folder().empty();
  EventStream& events = context_.events;
  events.started({job.name, run_.options, stored.folder(), request.output, stored.checkpoint(),
                  cluster_root_ ? cluster_root_->address().text() : "",
                  recorded ? recorder->id() : "", run_.pre_run.expected_supersteps});
  for (const std::string& warning : run_.unfinished.warnings) events.warn(warning);
  for (const std::string& warning : request.takeover.value_or(Takeover()).warnings)
    events.warn(warning);
  if (!devices.note.empty()) events.happened(event::Note{devices.note});
  return {.options = run_.options,
          .store = plain_store(),
          .log = log_,
          .epoch = epoch,
          .checkpoints = stored.checkpoints(),
          .faults = request.faults,
          .output_folder = recorded ? recorder->folder() : "",
          .services = make_services(request.job, job),
          .job_description = encode(job),
          .commit =
              [this](const std::vector<Checkpoint>& kept) {
                context_.require_lease();
                run_.stored.add_digests(hasher_->ready());
                run_.stored.commit(kept);
              },
          .publish = std::bind_front(&Execution::publish_snapshot, this),
          .notify = std::bind_front(&Execution::observe, this),
          .keep_replay_point =
              [this](std::optional<ReplayPoint> point) { replay_point_ = std::move(point); }};
}

// The store without disk reclaiming: for unimportant files, and for workers, which add their own.
RunStore Execution::plain_store() const {
  RunStore store = run_.stored.store();
  store.files = &context_.files;
  return store;
}

std::vector<Event> Execution::publish_snapshot(const Snapshot& snapshot) {
  context_.require_lease();
  StoredRun& stored = run_.stored;
  std::vector<Event> events;
  if (!claimed_snapshots_) {
    events = run_.snapshot_owner.claim(stored.stale_snapshots_from());
    stored.forget_stale_snapshots();
    claimed_snapshots_ = true;
  }
  std::ranges::move(
      resolved_.publisher.publish_snapshots(stored.store(), stored.folder(), snapshot),
      std::back_inserter(events));
  return events;
}

void Execution::observe(const Event& event) {
  if (const auto* released = std::get_if<event::Released>(&event)) {
    supersteps_ = released->place.superstep;
  } else if (const auto* started = std::get_if<event::WorkerStarted>(&event)) {
    ++attempts_;
    if (!started->device && !resolved_.devices.ordinals.empty()) cacheable_ = false;
  }
  if (cluster_root_) cluster_root_->observe(event);
  context_.events.happened(event);
  if (const auto* failed = std::get_if<event::WorkerFailed>(&event)) {
    last_failed_ = failed->failure.culprit.value_or(failed->worker);
    if (failures_) failures_->add(*failed);
  }
}

// With --processes 0, a worker's thread has touched a page that its file no longer has.
bool Execution::on_mapping_fault(const std::string& file) {
  const auto is_within = [&](const auto& input) { return file.starts_with(input.second); };
  if (!std::ranges::any_of(resolved_.job.inputs, is_within) &&
      !resolved_.job.stamps.contains(std::filesystem::weakly_canonical(file))) {
    return false;
  }
  shrunk_input_ = &file;  // That thread never continues, so its file stays.
  context_.stop.abort();
  return true;
}

}  // namespace understudy::engine
