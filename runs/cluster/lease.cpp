#include "runs/cluster/lease.hpp"

#include <unistd.h>

#include <utility>

#include "base/random_number.hpp"
#include "messages/transport/sockets.hpp"
#include "runs/cluster/shared_folders.hpp"
#include "runs/registry/registry.hpp"

namespace understudy::engine {
namespace {

// A shorter term would cost a store more requests than it saves time.
constexpr Seconds kShortestTerm{0.5};
// The lease stays a small file, so `status` lists the workers of a larger run only on its root's
// host.
constexpr std::size_t kMostSampleBytes = 48'000;
constexpr std::size_t kMostMessageBytes = 4'000;
constexpr Seconds kTimeToRelease{3};

}  // namespace

LeaseRecord next_lease(const std::optional<LeaseRecord>& previous, Seconds term) {
  const double now = seconds_since_1970();
  return {{.generation = previous ? previous->generation + 1 : 0,
           .holder = random_number(),
           .term = std::max(term, kShortestTerm)},
          host_name(),
          ::getpid(),
          now,
          now};
}

LeaseRecord successor_of(const LeaseRecord& lapsed) {
  LeaseRecord next = next_lease(lapsed, lapsed.term);
  next.run = lapsed.run;
  ++next.run.failovers;
  return next;
}

std::shared_ptr<Lease> Lease::try_to_take(LeaseFiles& files, LeaseRecord record) {
  files.create(record);
  if (has_won(files.look().view, record)) {
    return std::make_shared<Lease>(files.folder(), std::move(record));
  }
  files.withdraw(record);
  return nullptr;
}

Lease::Lease(const std::filesystem::path& folder, LeaseRecord record)
    : record_(std::move(record)),
      files_(folder, {.cancelled =
                          [this] {
                            const std::scoped_lock lock(listener_mutex_);
                            return listener_.cancelled && listener_.cancelled();
                          }}),
      renewer_([this](const std::stop_token& stop) { renew_until(stop); }) {}

Lease::~Lease() {
  renewer_ = {};
  if (!lost_) best_effort([this] { release(); });
}

LeaseRecord Lease::record() const {
  const std::scoped_lock lock(mutex_);
  return record_;
}

void Lease::set_listener(Listener listener) {
  const std::scoped_lock lock(listener_mutex_);
  listener_ = std::move(listener);
  if (lost_ && listener_.on_lost) listener_.on_lost();
}

void Lease::update(const std::function<void(LeaseRecord&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(record_);
  is_due_ = true;
  changed_.notify_one();
}

void Lease::open(const std::function<void(LeaseRecord&)>& change) {
  const std::scoped_lock writing(writing_);
  is_open_ = true;
  update(change);
  write(files_);
}

void Lease::announce_stop() {
  update([this](LeaseRecord& /*unchanged*/) { stop_is_unannounced_ = true; });
}

bool Lease::is_held() {
  if (!lost_ && !still_holds(files_.look().view, record())) lose();
  return !lost_;
}

void Lease::lose() {
  if (lost_.exchange(true)) return;
  const std::scoped_lock lock(listener_mutex_);
  if (listener_.on_lost) listener_.on_lost();
}

void Lease::renew_until(const std::stop_token& stop) {
  const LeaseTerms terms = record();
  // The next renewal serves as the retry.
  LeaseFiles files(folder(), {.patience = Seconds(0),
                              .stall = std::min(terms.term, Retries().stall),
                              .cancelled = [&] { return stop.stop_requested(); }});
  for (Seconds pause = terms.renewal_interval(); !lost_;) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, stop, pause, [this] { return is_due_; });
      is_due_ = false;
    }
    if (stop.stop_requested()) return;
    const Stopwatch renewal;
    const bool renewed = best_effort([&] { renew(files); });
    pause = terms.renewal_interval() - Seconds(renewed ? renewal.seconds() : 0);
  }
}

void Lease::renew(LeaseFiles& files) {
  const std::scoped_lock writing(writing_);
  const LeaseView view = files.look().view;
  const LeaseRecord own = record();
  if (lost_ || !still_holds(view, own)) return lose();
  if (!own.has_ended() && must_yield(view, own.hosts)) {
    lose();
    update([](LeaseRecord& record) {
      record.state = LeaseState::kVacant;
      record.released = true;
    });
    return write(files);
  }
  std::string sample;
  {
    const std::scoped_lock lock(listener_mutex_);
    if (view.stop != StopRequest::kNone && listener_.on_stop) listener_.on_stop(view.stop);
    if (listener_.status_sample) sample = listener_.status_sample();
  }
  std::unique_lock lock(mutex_);
  record_.status_sample = sample.size() <= kMostSampleBytes ? sample : "";
  const bool announces = stop_is_unannounced_ && view.stop == StopRequest::kNone;
  lock.unlock();
  if (announces) files.request_stop(own.run.launch, StopRequest::kAtBarrier);
  write(files);
}

void Lease::write(LeaseFiles& files) {
  LeaseRecord renewed = record();
  renewed.renewed_at = seconds_since_1970();
  files.rewrite(renewed);
}

bool Lease::end(LeaseState state, const std::string& message) {
  const std::scoped_lock writing(writing_);
  if (!is_held()) return false;
  LeaseRecord last = record();
  ++last.generation;
  last.state = state;
  last.message = message.substr(0, kMostMessageBytes);
  last.renewed_at = seconds_since_1970();
  // A full disk must not keep a run that has ended from being cleaned up.
  if (!best_effort([&] { files_.create(last); })) --last.generation;
  if (!is_held()) {
    files_.withdraw(last);
    return false;
  }
  update([&](LeaseRecord& record) { record = last; });
  return true;
}

void Lease::release() {
  if (record_.has_ended()) unmark_folders(record_.run);
  LeaseFiles files(folder(), {.patience = kTimeToRelease / 3, .stall = kTimeToRelease});
  if (!still_holds(files.look().view, record_)) return;
  if (discarded_) return files.remove_all(std::nullopt);
  if (!is_open_ && !record_.has_ended() && record_.run.failovers == 0)
    return files.withdraw(record_);

  record_.released = true;
  record_.status_sample.clear();
  if (!record_.has_ended()) {
    record_.state = LeaseState::kVacant;
    return write(files);
  }
  // An earlier root may yet return, and the hosts of a bucket have no registry in common.
  const bool stays = record_.run.failovers > 0 || is_url(folder());
  files.remove_all(stays ? std::optional(record_.generation) : std::nullopt);
  if (stays) write(files);
}

}  // namespace understudy::engine
