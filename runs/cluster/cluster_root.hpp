// What the root does so that other hosts can join its run.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "base/files/private_files.hpp"
#include "runs/cluster/lease.hpp"
#include "runs/cluster/ssh_nodes.hpp"
#include "runs/launch/request.hpp"

namespace understudy::engine {

class ClusterRoot {
 public:
  /// Reads or makes the keys, and listens. It changes nothing in the run directory. `abort` must
  /// end the run at once, from any thread. Throws InputError or Unavailable.
  ClusterRoot(const RunRequest& request, std::function<void()> abort);
  ClusterRoot(const ClusterRoot&) = delete;
  ClusterRoot& operator=(const ClusterRoot&) = delete;
  ~ClusterRoot();

  /// Completes the plan, and posts the files by which nodes find this root. The run must be claimed
  /// first, and `lease` must outlive this object.
  void open(TreePlan& plan, Lease& lease, const std::string& device_model);
  /// Adds what nodes need to know to a lease.
  void describe(LeaseRecord& lease) const;
  /// Starts those of --hosts, if any.
  void start_nodes();

  /// The address that nodes connect to.
  const HostPort& address() const { return address_; }
  const std::string& run_key() const { return run_key_; }
  /// Whether a node may take the run over.
  bool fails_over() const;

  void observe(const Event& event);

  /// Throws the reason for `abort`, if there is one by now.
  void require_sound();

 private:
  void listen();

  const RunRequest& request_;
  const ClusterRequest& cluster_;
  std::function<void()> abort_;
  std::string run_key_;
  ClusterListener cluster_listener_;
  HostPort address_;

  std::atomic<bool> started_ = false;
  std::mutex mutex_;
  std::size_t ended_hosts_ = 0;
  std::string ssh_problem_;

  Lease* lease_ = nullptr;
  std::optional<PostedFile> key_file_;
  std::optional<PostedFile> address_file_;
  std::optional<SshNodes> ssh_nodes_;
};

/// Whether this request is the command of a lost root, whose run goes on under this lease.
bool is_run_of(const RunRequest& request, const std::optional<LeaseRecord>& lease);

/// The directory of such a run, if a root there renews its lease.
std::optional<std::filesystem::path> find_run_to_join(const RunRequest& request);

}  // namespace understudy::engine
