#include "runs/cluster/join.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <thread>
#include <utility>

#include "base/words.hpp"
#include "runs/directory/log_folder.hpp"
#include "runs/inputs/input_guard.hpp"
#include "runs/inputs/staged_inputs.hpp"
#include "runs/launch/devices.hpp"
#include "runs/launch/identity.hpp"
#include "runs/launch/job_description.hpp"
#include "runs/launch/worker_layout.hpp"
#include "supervision/tree/node_session.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;
using Kind = node::Dismissal::Kind;

// A file that the root has only just written may take this long to show here.
constexpr Seconds kTimeForFiles{2};
constexpr Seconds kBetweenLooks{0.05};

void check_inputs(const ProcessSetup& setup) {
  // If this folder is missing, only inputs with relative paths are affected.
  std::error_code ignored;
  fs::current_path(setup.node_config.working_folder, ignored);
  const std::string file = differing_input(setup.job_description);
  if (file.empty()) return;
  throw Unavailable(fmt::format(
      "it has another view of the input: {} is missing there, or has different content. Put the "
      "input on a file system that every host shares, or in a bucket",
      file));
}

/// This host's time with one root.
class Membership {
 public:
  Membership(const JoinRequest& request, KnownRun& known, StopSwitch& stop)
      : request_(request), known_(known), stop_(stop) {}

  node::Dismissal serve(std::shared_ptr<Session> root) {
    NodeSession session({std::move(root), build_id(), std::bind_front(&Membership::prepare, this),
                         request_.launched});
    const StopSwitch::Connection connection(stop_, session);
    node::Dismissal end = session.wait();
    if (root_is_outdated_) end.kind = Kind::kGivenUp;
    if (end.kind == Kind::kFailed && was_welcomed_) {
      session.save_logs();
      if (logs_) logs_->save_to(known_.folder);
    }
    return end;
  }

  bool was_welcomed() const { return was_welcomed_; }

 private:
  node::Ready prepare(ProcessSetup& setup, const std::string& key) try {
    const std::uint64_t root = number_in<std::uint64_t>(setup.node_config.lease).value();
    check_run_folder(setup, root);
    check_inputs(setup);
    logs_ = LogFolder::for_run(setup.run_folder, request_.scratch_folder.empty()
                                                     ? fs::path(setup.node_config.scratch_folder)
                                                     : request_.scratch_folder);
    setup.log_folder = logs_ ? logs_->path() : "";
    if (is_url(setup.run_folder)) {
      JobDescription job = decode_job(setup.job_description);
      unpack_inputs_in(setup.log_folder, job);
      setup.job_description = encode(job);
    }
    node::Ready ready{.devices = devices_of_model(setup.node_config.device_model),
                      .cores = usable_cores()};

    was_welcomed_ = known_.has_taken_part = true;
    known_.folder = setup.run_folder;
    known_.lost_root = root;
    std::erase(known_.keys, key);
    known_.keys.insert(known_.keys.begin(), key);
    request_.inform("joined the run at " + known_.last_root.text());
    return ready;
  } catch (const std::exception& error) {
    return {Error{error.what()}};
  }

  void check_run_folder(const ProcessSetup& setup, std::uint64_t root) {
    LeaseFiles files(setup.run_folder,
                     {.patience = known_.has_taken_part ? Retries().patience : request_.timeout,
                      .cancelled = [this] { return stop_.requested(); }});
    for (const Stopwatch waited;; std::this_thread::sleep_for(kBetweenLooks)) {
      const std::optional<LeaseRecord> lease = files.look().record;
      if (lease && lease->holder == root) break;
      if (lease && lease->run.id == setup.run.value) {
        root_is_outdated_ = true;
        known_.folder = setup.run_folder;
        throw Unavailable("another root has taken over the run");
      }
      if (waited.seconds() <= kTimeForFiles.count()) continue;
      throw Unavailable(fmt::format(
          "the run directory {} is not shared with it. Use a --run-dir that every host can reach "
          "at the same path",
          setup.run_folder));
    }
    if (!is_url(setup.run_folder) && ::access(setup.run_folder.c_str(), W_OK) != 0) {
      throw Unavailable("it cannot write to the run directory " + setup.run_folder);
    }
  }

  const JoinRequest& request_;
  KnownRun& known_;
  StopSwitch& stop_;
  std::unique_ptr<LogFolder> logs_;
  bool was_welcomed_ = false;
  bool root_is_outdated_ = false;
};

}  // namespace

std::variant<RunEnd, std::shared_ptr<Lease>> join(const JoinRequest& request, KnownRun& known,
                                                  StopSwitch& stop) {
  for (Stopwatch since_welcome;;) {
    RootFinder::Found found = RootFinder(request, known, stop).find();
    if (const auto* end = std::get_if<RunEnd>(&found)) return *end;
    if (auto* lease = std::get_if<std::shared_ptr<Lease>>(&found)) return std::move(*lease);

    Membership membership(request, known, stop);
    const node::Dismissal end =
        membership.serve(std::get<std::shared_ptr<Session>>(std::move(found)));
    switch (end.kind) {
      case Kind::kSucceeded: return RunEnd{.status = RunStatus::kSucceeded};
      case Kind::kStopped: return RunEnd{.status = RunStatus::kStopped};
      case Kind::kFailed: request.inform("the run has failed: " + end.reason); return RunEnd();
      case Kind::kUnfit: throw Unavailable("this host cannot take part: " + end.reason);
      case Kind::kGivenUp: break;
    }
    if (membership.was_welcomed()) {
      request.warn("this node has stopped its workers, and will join again as a spare: " +
                   end.reason);
      since_welcome = {};
    } else if (since_welcome.seconds() > request.timeout.count() && !known.has_taken_part) {
      throw Unavailable(end.reason);
    } else {
      std::this_thread::sleep_for(kBetweenLooks);
    }
  }
}

}  // namespace understudy::engine
