#include "runs/cluster/root_finder.hpp"

#include <fmt/core.h>

#include <thread>

#include "base/files/private_files.hpp"
#include "base/random_number.hpp"
#include "runs/launch/identity.hpp"

namespace understudy::engine {
namespace {

constexpr Seconds kShortestPause{0.05};
constexpr Seconds kLongestPause{0.25};
constexpr Seconds kTimeForLook{5};
// A key that the root has only just written may take this long to show here.
constexpr Seconds kTimeForKey{2};

// The nodes of a lost root go first, and then a root that the user or a launcher may be starting.
Seconds deference_of(const JoinRequest& request, const KnownRun& known) {
  const bool expects_root =
      !request.cluster.address.host.empty() || !request.cluster.launch.empty();
  return expects_root || known.has_taken_part ? request.timeout / 2
                                              : std::min(request.timeout / 2, Seconds(5));
}

}  // namespace

RootFinder::RootFinder(const JoinRequest& request, KnownRun& known, const StopSwitch& stop)
    : request_(request),
      known_(known),
      stop_(stop),
      key_file_(request.cluster.key_file),
      holder_(random_number()),
      candidate_(holder_, {known.lost_root, known.has_taken_part, deference_of(request, known)}) {
  if (key_file_.empty() && !request.ssh_has_ended) {
    const bool is_posted = !request.run_folder.empty() && !is_url(request.run_folder);
    key_file_ = is_posted ? request.run_folder / kRunKeyName : home_key_file();
  }
  if (known.folder.empty()) return;
  // A store that is down must not keep this host from a root that answers.
  const auto is_needless = [this] {
    return stop_.requested() || (dialler_ && dialler_->wait(Seconds(0)).session);
  };
  files_.emplace(known.folder,
                 Retries{.patience = Seconds(0), .stall = kTimeForLook, .cancelled = is_needless});
}

RootFinder::~RootFinder() {
  dialler_.reset();
  if (reported_cut_off_)
    best_effort([this] { files_->set_cut_off(*known_.lost_root, holder_, false); });
}

RootFinder::Found RootFinder::find() {
  while (!stop_.requested()) {
    const Seconds pause =
        std::clamp(lease_ ? lease_->renewal_interval() / 8 : Seconds(waited_.seconds() / 2),
                   kShortestPause, kLongestPause);
    const Stopwatch turn;
    if (std::shared_ptr<Session> root = request_.works ? dial(pause) : nullptr) return root;
    const std::string address = lease_ ? lease_->address : "";
    if (std::optional<Found> found = files_ ? follow_lease() : std::nullopt) return *found;
    if (lease_ && lease_->address != address && !lease_->address.empty()) {
      dialler_.reset();
      continue;
    }

    const bool may_go_on = known_.has_taken_part && (store_down_ || (lease_ && lease_->fails_over));
    if (request_.ssh_has_ended && request_.ssh_has_ended() && !may_go_on) break;
    if (store_down_ && known_.has_taken_part && store_down_->seconds() < Retries().patience.count())
      waited_ = {};
    if (waited_.seconds() > request_.timeout.count()) {
      // A host that replaces another may come after the end, but a task starts with its root.
      if (lease_ && lease_->has_ended() && !request_.launched) return end_of(*lease_);
      throw Unavailable(
          fmt::format("no root was found in {} s: {}. Check that the root is running, or raise "
                      "--join-timeout",
                      request_.timeout.count(), problem_));
    }
    std::this_thread::sleep_for(pause - Seconds(turn.seconds()));
  }
  return RunEnd{.status = RunStatus::kStopped};
}

std::optional<RootFinder::Found> RootFinder::follow_lease() try {
  const LeaseLook look = files_->look();
  store_down_.reset();
  if (lease_ && look.record) {
    const bool has_new_root = look.record->holder != lease_->holder;
    if (has_new_root || (!request_.works && look.record->version != lease_->version)) waited_ = {};
  }
  lease_ = look.record;
  return act_on(candidate_.on_view(look.view, Seconds(clock_.seconds())), look);
} catch (const std::system_error& error) {
  if (error.code() == std::errc::permission_denied && !known_.has_taken_part)
    throw Unavailable(error.what());
  candidate_.on_storage_error();
  if (!store_down_) store_down_.emplace();
  problem_ = error.what();
  return std::nullopt;
}

std::optional<RootFinder::Found> RootFinder::act_on(LeaseCandidate::Step step,
                                                    const LeaseLook& look) {
  using Step = LeaseCandidate::Step;
  switch (step) {
    case Step::kWait: break;
    case Step::kLeave: return end_of(*lease_);
    case Step::kReportCutOff:
      if (!reported_cut_off_) files_->set_cut_off(lease_->holder, holder_, true);
      reported_cut_off_ = true;
      break;
    case Step::kLead:
      if (has_won(look.view, *lease_)) return std::make_shared<Lease>(files_->folder(), *lease_);
      files_->withdraw(*lease_);
      break;
    case Step::kRecordStop: {
      LeaseRecord last = lease_after(*lease_);
      last.state = LeaseState::kStopped;
      Lease::try_to_take(*files_, std::move(last));
      break;
    }
    case Step::kTakeOver:
      if (lease_->run.build != build_id()) {
        throw Unavailable(
            "this host cannot take the run over: it runs another build of the program");
      }
      if (!request_.works) break;
      if (auto won = Lease::try_to_take(*files_, lease_after(*lease_))) return won;
  }
  return std::nullopt;
}

LeaseRecord RootFinder::lease_after(const LeaseRecord& lapsed) const {
  LeaseRecord next = successor_of(lapsed);
  next.holder = holder_;
  next.fails_over = true;
  // Until it listens, the new root stands for all hosts that are expected to follow it.
  next.hosts = std::max(1U, lapsed.hosts - std::min(lapsed.hosts, 1U));
  if (const auto root = parse_address(lapsed.address); root && !known_.lost_root)
    known_.last_root = *root;
  return next;
}

RunEnd RootFinder::end_of(const LeaseRecord& lease) const {
  if (!known_.has_taken_part) request_.inform("the run has already ended");
  if (lease.state == LeaseState::kSucceeded) return {.status = RunStatus::kSucceeded};
  if (lease.state == LeaseState::kStopped) return {.status = RunStatus::kStopped};
  request_.inform("the run has failed: " + lease.message);
  return {};
}

std::vector<HostPort> RootFinder::addresses() {
  std::vector<HostPort> found;
  const ClusterRequest& cluster = request_.cluster;
  const bool has_moved = lease_ && lease_->run.failovers > 0 && !lease_->has_ended();
  if (!cluster.launch.empty() && request_.run_folder.empty() && !has_moved) {
    const std::filesystem::path file = address_file(cluster.launch);
    if (const auto left = parse_address(read_small_file(file).value_or(""))) found.push_back(*left);
    problem_ =
        "it has not written its address to " + file.native() + ", which all hosts must share";
  } else if (cluster.launch.empty() && !cluster.address.host.empty() && !has_moved) {
    found.push_back(cluster.address);
  } else if (!store_down_) {
    problem_ = "none has the lease in " + known_.folder.native();
  }
  const auto add = [&](const HostPort& address) {
    if (std::ranges::count(found, address.text(), &HostPort::text) == 0) found.push_back(address);
  };
  if (store_down_ && known_.lost_root) add(known_.last_root);
  if (lease_ && !lease_->released) {
    if (const auto address = parse_address(lease_->address)) add(*address);
  }
  return found;
}

// The file is read afresh each time, since an earlier root may have left it.
std::optional<Key> RootFinder::next_key() const {
  std::vector<Key> keys;
  if (std::optional<Key> key = key_file_.empty() ? std::nullopt : read_key(key_file_))
    keys.push_back(*key);
  if (keys.empty() && !request_.cluster.key_file.empty()) refuse({});
  for (const std::string& earlier : known_.keys) keys.emplace_back(earlier);
  return keys.empty() ? std::nullopt : std::optional(keys[refusals_ % keys.size()]);
}

std::shared_ptr<Session> RootFinder::dial(Seconds longest) {
  if (!dialler_) {
    const std::optional<Key> key = next_key();
    dials_with_key_ = key.has_value();
    dialler_.emplace(connector_, addresses(), key.value_or(Key()));
  }
  const RootDialler::Answers answers = dialler_->wait(longest);
  if (answers.session && dials_with_key_) {
    known_.last_root = answers.address;
    known_.own_host = near_end(answers.session->socket()).host;
    return answers.session;
  }
  if (!answers.session && answers.awaited != 0) return nullptr;
  dialler_.reset();
  if (lease_ && std::ranges::count(answers.closed, lease_->address) != 0)
    candidate_.on_refused(lease_->holder);
  if (!answers.session && !answers.key_refused) {
    if (!answers.problem.empty()) problem_ = answers.problem;
    refused_for_.reset();
    return nullptr;
  }
  ++refusals_;
  problem_ = "the root at " + answers.address.text() + " refuses this host's key";
  if (!refused_for_) refused_for_.emplace();
  // Another run may have taken the address of a root that has died.
  if (!known_.has_taken_part && refused_for_->seconds() > kTimeForKey.count())
    refuse(answers.address);
  return nullptr;
}

void RootFinder::refuse(const HostPort& root) const {
  throw Unavailable(fmt::format(
      "this host has {}. Use the same home folder or --run-dir on every host, or create a key "
      "with 'understudy keygen' and pass it to every host with --key",
      dials_with_key_ && !root.host.empty()
          ? fmt::format("the wrong key: the root at {} does not have {}", root.text(),
                        key_file_.empty() ? "it" : "the one in " + key_file_.native())
          : "no key: there is none in " + key_file_.native()));
}

}  // namespace understudy::engine
