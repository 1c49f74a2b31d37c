// What a host does while it has no root: it dials, watches the lease, and takes that if it lapses.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "runs/cluster/lease.hpp"
#include "runs/cluster/root_dialler.hpp"
#include "runs/launch/request.hpp"
#include "runs/launch/stop_switch.hpp"

namespace understudy::engine {

struct JoinRequest {
  /// Its address is that of the first root, and has no host if only the lease is to be followed.
  ClusterRequest cluster;
  std::optional<HostPort> own_address;   ///< Where this host is to listen if it becomes the root.
  std::filesystem::path run_folder;      ///< If the user gave one.
  std::filesystem::path scratch_folder;  ///< Overrides the root's setting.
  Seconds timeout{60};                   ///< For finding a root, each time.
  bool launched = false;                 ///< See `node::Join`.
  bool works = true;                     ///< If not, this host only waits for the end of the run.
  /// Set for a node that ssh has started: whether that connection has closed.
  std::function<bool()> ssh_has_ended;
  std::function<void(const std::string&)> inform;
  std::function<void(const std::string&)> warn;
};

/// What a host has learnt of its run, over all of the run's roots.
struct KnownRun {
  std::filesystem::path folder;
  std::vector<std::string> keys;  ///< Of those roots, newest first.
  HostPort last_root;
  std::string own_host;  ///< The address by which this host reached that root.
  bool has_taken_part = false;
  std::optional<std::uint64_t> lost_root;  ///< See `LeaseCandidate::Standing`.
};

class RootFinder {
 public:
  using Found = std::variant<RunEnd, std::shared_ptr<Lease>, std::shared_ptr<Session>>;

  /// The arguments outlive this object, which serves for one search.
  RootFinder(const JoinRequest& request, KnownRun& known, const StopSwitch& stop);
  RootFinder(const RootFinder&) = delete;
  RootFinder& operator=(const RootFinder&) = delete;
  ~RootFinder();

  /// Throws Unavailable.
  Found find();

 private:
  std::optional<Found> follow_lease();
  std::optional<Found> act_on(LeaseCandidate::Step step, const LeaseLook& look);
  LeaseRecord lease_after(const LeaseRecord& lapsed) const;
  RunEnd end_of(const LeaseRecord& lease) const;

  std::shared_ptr<Session> dial(Seconds longest);
  std::vector<HostPort> addresses();
  std::optional<Key> next_key() const;
  [[noreturn]] void refuse(const HostPort& root) const;

  const JoinRequest& request_;
  KnownRun& known_;
  const StopSwitch& stop_;
  std::filesystem::path key_file_;
  const std::uint64_t holder_;
  LeaseCandidate candidate_;
  std::optional<LeaseFiles> files_;
  std::optional<LeaseRecord> lease_;
  bool reported_cut_off_ = false;

  Connector connector_{TreeOptions().heartbeat_timeout};
  std::optional<RootDialler> dialler_;
  bool dials_with_key_ = false;
  std::size_t refusals_ = 0;
  std::optional<Stopwatch> refused_for_;

  const Stopwatch clock_;
  Stopwatch waited_;                     ///< For a root.
  std::optional<Stopwatch> store_down_;  ///< For the store.
  std::string problem_;
};

}  // namespace understudy::engine
