// The lease as its holder keeps it. `lease_rules.hpp` has the protocol.
//
// A host that dies, freezes or is cut off keeps its lock on a shared file system, for minutes or
// forever, and a bucket has no locks. So a run directory belongs to whoever holds its lease.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "runs/cluster/lease_files.hpp"

namespace understudy::engine {

/// A generation for this process to create after `previous`, with a new holder.
LeaseRecord next_lease(const std::optional<LeaseRecord>& previous, Seconds term);
/// The same, for the run whose lease has lapsed.
LeaseRecord successor_of(const LeaseRecord& lapsed);

/// Thread-safe. It is renewed on a thread of its own for as long as it lives.
class Lease {
 public:
  /// Each is called on the renewing thread.
  struct Listener {
    std::function<void()> on_lost;
    std::function<void(StopRequest)> on_stop;
    std::function<std::string()> status_sample;
    /// Whether to give up waiting for a store that is down.
    std::function<bool()> cancelled;
  };

  /// Creates the record's generation. Null if another host was first. Throws std::system_error,
  /// after which the generation may exist or not.
  static std::shared_ptr<Lease> try_to_take(LeaseFiles& files, LeaseRecord record);

  Lease(const std::filesystem::path& folder, LeaseRecord record);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  /// Unless the run has ended, the lease is left vacant. One that was taken for a launch that never
  /// opened is withdrawn, so that an earlier launch can still fail over.
  ~Lease();

  const std::filesystem::path& folder() const { return files_.folder(); }
  LeaseRecord record() const;

  /// The listener's functions must stay valid until the next call.
  void set_listener(Listener listener);
  /// Changes the record, which is then written soon.
  void update(const std::function<void(LeaseRecord&)>& change);
  /// The run directory is claimed. Unlike `update`, it returns when the change is written.
  void open(const std::function<void(LeaseRecord&)>& change);
  bool is_open() const { return is_open_; }
  /// Leaves a request to stop beside the lease, so that no node goes on if this root now dies.
  void announce_stop();

  /// Whether a look has shown that another host has the lease, or this root has yielded it.
  bool is_lost() const { return lost_; }
  /// Looks now, and waits for a store that is down. Throws std::system_error.
  bool is_held();

  /// Records how the run has ended. Returns false if another root has taken it over first. Throws
  /// std::system_error if that cannot be known.
  bool end(LeaseState state, const std::string& message);
  /// The directory is being emptied, so no trace of the lease is to stay.
  void discard() { discarded_ = true; }

 private:
  void renew_until(const std::stop_token& stop);
  void renew(LeaseFiles& files);
  void write(LeaseFiles& files);
  void lose();
  void release();

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  LeaseRecord record_;
  bool is_due_ = false;
  bool stop_is_unannounced_ = false;

  std::mutex listener_mutex_;
  Listener listener_;

  std::mutex writing_;  ///< Keeps a renewal from overtaking a later change.
  std::atomic<bool> lost_ = false;
  std::atomic<bool> is_open_ = false;
  std::atomic<bool> discarded_ = false;
  LeaseFiles files_;
  std::jthread renewer_;
};

}  // namespace understudy::engine
