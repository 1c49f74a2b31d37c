// What the root does so that other hosts can join its run.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "runs/cluster/lease.hpp"
#include "runs/cluster/ssh_nodes.hpp"
#include "runs/launch/request.hpp"

namespace understudy::engine {

class ClusterRoot {
 public:
  /// Reads or makes the keys, and listens. It changes nothing in the run directory. `abort` must
  /// end the run at once, from any thread. Throws InputError or Unavailable.
  ClusterRoot(const RunRequest& request, std::function<void()> abort);

  /// Takes the lease, completes the plan, and starts any ssh nodes. The run must be claimed first.
  void open(TreePlan& plan, const std::string& device_model);

  /// The address that nodes connect to.
  const HostPort& address() const { return address_; }

  /// After this call, the end of a node's ssh no longer aborts the run.
  void on_started() { started_ = true; }

  /// Whether no other root has taken the run over.
  bool holds_run() const { return !lease_ || lease_->is_held(); }

  /// Throws the reason for `abort`, if there is one by now.
  void require_sound();

 private:
  void start_nodes();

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

  std::optional<Lease> lease_;
  std::optional<PostedFile> key_file_;
  std::optional<PostedFile> address_file_;
  std::optional<SshNodes> ssh_nodes_;
};

}  // namespace understudy::engine
