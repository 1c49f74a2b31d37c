#include "runs/cluster/cluster_root.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/process/own_program.hpp"
#include "messages/transport/run_key.hpp"
#include "runs/launch/identity.hpp"

namespace understudy::engine {
namespace {

// A host's own name often resolves to loopback on that host alone, as on Debian.
std::string host_to_listen_on(const ClusterRequest& cluster) {
  const std::string& host = cluster.address.host;
  if (host == "localhost") return kLoopback;
  const bool exact = is_numeric(host) && (!cluster.listens_everywhere || is_loopback(host));
  return exact ? host : kEveryInterface;
}

std::vector<Key> keys_for(const RunRequest& request, const std::string& run_key) {
  const ClusterRequest& cluster = request.cluster;
  std::vector<Key> keys{Key(run_key)};
  if (!cluster.key_file.empty()) {
    const std::optional<Key> given = read_key(cluster.key_file);
    if (!given) throw InputError("there is no key in " + cluster.key_file.native());
    keys.push_back(*given);
    return keys;
  }
  try {
    create_key(home_key_file());
    keys.push_back(read_key(home_key_file()).value());
  } catch (const std::exception&) {
    // A node may have the run's own key instead, from the run directory or through ssh.
    if (request.run_folder.empty()) throw;
  }
  return keys;
}

}  // namespace

ClusterRoot::ClusterRoot(const RunRequest& request, std::function<void()> abort)
    : request_(request),
      cluster_(request.cluster),
      abort_(std::move(abort)),
      run_key_(make_run_key()),
      cluster_listener_{.keys = keys_for(request, run_key_),
                        .build = build_id(),
                        .host = host_to_listen_on(cluster_),
                        .ports = cluster_.ports},
      address_(cluster_.address) {
  raise_descriptor_limit();
  try {
    cluster_listener_.socket = std::make_shared<Descriptor>(
        listen_on(cluster_listener_.host,
                  address_.port != 0 ? PortRange{address_.port, address_.port} : cluster_.ports));
  } catch (const std::runtime_error& error) {
    throw Unavailable(std::string(error.what()) + "; choose another address with --listen");
  }
  address_.port = near_end(*cluster_listener_.socket).port;
  if (address_.host.empty() || is_wildcard(address_.host)) address_.host = host_name();
}

void ClusterRoot::open(TreePlan& plan, const std::string& device_model) {
  lease_.emplace(plan.store.folder, 2 * plan.options.heartbeat_timeout, abort_);
  if (!request_.run_folder.empty() && cluster_.key_file.empty()) {
    key_file_.emplace(absolute(request_.run_folder) / kRunKeyName, run_key_);
  }
  if (!cluster_.launch.empty()) {
    address_file_.emplace(address_file(request_.run_folder, cluster_.launch), address_.text());
  }
  cluster_listener_.node_config = {std::filesystem::current_path(), lease_->mark(),
                                   request_.scratch_folder, device_model};
  plan.key = run_key_;
  plan.cluster_listener = std::move(cluster_listener_);
  if (!cluster_.hosts.empty()) start_nodes();
}

void ClusterRoot::start_nodes() {
  // Without a host, a node connects to the address that the ssh connection came from.
  const bool named = !cluster_.address.host.empty() && !is_wildcard(cluster_.address.host);
  const HostPort root{named ? address_.host : "", address_.port};
  const Seconds timeout = request_.options.cluster->join_timeout;
  const auto on_end = [this](const std::string& host, int status) {
    const std::scoped_lock lock(mutex_);
    const ClusterOptions& options = *request_.options.cluster;
    const std::size_t left = cluster_.hosts.size() - ++ended_hosts_ + (options.root_works ? 1 : 0);
    if (started_ || !ssh_problem_.empty() || left >= options.nodes) return;
    ssh_problem_ = fmt::format(
        "no node could be started on {}: ssh exited with status {}. Check that ssh logs in "
        "without a password, and that this program is at the same path on that host",
        host, status);
    abort_();
  };
  std::vector<std::string> command = own_program();
  command.insert(command.end(), {"join", root.text(), "--from-ssh", "--quiet", "--join-timeout",
                                 fmt::format("{:f}", timeout.count())});
  ssh_nodes_.emplace(SshNodes::Plan{cluster_.ssh, cluster_.hosts, command, run_key_, on_end});
}

void ClusterRoot::require_sound() {
  if (!holds_run()) {
    throw FatalError("another process has taken over this run while this one was unresponsive");
  }
  const std::scoped_lock lock(mutex_);
  if (!ssh_problem_.empty()) throw Unavailable(ssh_problem_);
}

}  // namespace understudy::engine
