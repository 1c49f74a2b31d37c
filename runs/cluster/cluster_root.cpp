#include "runs/cluster/cluster_root.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/process/own_program.hpp"
#include "messages/transport/run_key.hpp"
#include "runs/cluster/shared_folders.hpp"
#include "runs/directory/state_folder.hpp"
#include "runs/directory/stored_command.hpp"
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
  for (const std::string& earlier : request.takeover.value_or(Takeover()).keys)
    keys.emplace_back(earlier);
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
    if (!request.takeover && (request.run_folder.empty() || is_url(request.run_folder))) throw;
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
    listen();
  } catch (const std::runtime_error& error) {
    throw Unavailable(std::string(error.what()) + "; choose another address with --listen");
  }
  address_.port = near_end(*cluster_listener_.socket).port;
  if (address_.host.empty() || is_wildcard(address_.host)) address_.host = host_name();
}

ClusterRoot::~ClusterRoot() {
  if (ssh_nodes_ && fails_over() && !lease_->record().has_ended()) ssh_nodes_->leave_running();
}

// A root that takes over prefers the port of the last one, which a firewall is likely to let pass.
void ClusterRoot::listen() {
  const auto listen_within = [this](PortRange ports) {
    cluster_listener_.socket =
        std::make_shared<Descriptor>(listen_on(cluster_listener_.host, ports));
  };
  try {
    if (address_.port != 0) return listen_within({address_.port, address_.port});
  } catch (const std::runtime_error&) {
    if (!request_.takeover) throw;
  }
  listen_within(cluster_.ports);
}

bool ClusterRoot::fails_over() const {
  return cluster_.fails_over && request_.options.recovery.mode != RecoveryMode::kOff;
}

void ClusterRoot::open(TreePlan& plan, Lease& lease, const std::string& device_model) {
  lease_ = &lease;
  const LeaseRecord record = lease.record();
  if (!request_.run_folder.empty() && !is_url(lease.folder()) && cluster_.key_file.empty()) {
    key_file_.emplace(lease.folder() / kRunKeyName, run_key_);
  }
  if (!cluster_.launch.empty() && request_.run_folder.empty()) {
    address_file_.emplace(address_file(cluster_.launch), address_.text());
  }
  if (fails_over() && !request_.takeover) {
    RunSummary marked = record.run;
    mark_folders(cluster_.local_files, marked);
    lease.update([&](LeaseRecord& changed) { changed.run = marked; });
  }
  cluster_listener_.node_config = {std::filesystem::current_path(), std::to_string(record.holder),
                                   request_.scratch_folder, device_model};
  plan.key = run_key_;
  plan.cluster_listener = std::move(cluster_listener_);
}

void ClusterRoot::describe(LeaseRecord& lease) const {
  lease.fails_over = fails_over();
  lease.address = address_.text();
  lease.hosts = request_.options.cluster->root_works ? 1 : 0;
  lease.run.nodes = request_.options.cluster->nodes;
}

void ClusterRoot::observe(const Event& event) {
  // From now on, the end of a node's ssh no longer aborts the run.
  if (std::holds_alternative<event::WorkerStarted>(event)) started_ = true;
  if (std::holds_alternative<event::NodeJoined>(event))
    lease_->update([](LeaseRecord& lease) { ++lease.hosts; });
  if (std::holds_alternative<event::NodeLost>(event))
    lease_->update([](LeaseRecord& lease) { --lease.hosts; });
}

void ClusterRoot::start_nodes() {
  if (cluster_.hosts.empty()) return;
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
  const std::scoped_lock lock(mutex_);
  if (!ssh_problem_.empty()) throw Unavailable(ssh_problem_);
}

bool is_run_of(const RunRequest& request, const std::optional<LeaseRecord>& lease) {
  if (!request.options.cluster || !lease || !lease->fails_over) return false;
  if (lease->run.failovers == 0 && !request.cluster.is_launched) return false;
  const StoredCommand own = decode_command(request.command);
  const StoredCommand running = decode_command(lease->run.command);
  const InterpretedJob job = request.interpreted.value_or(InterpretedJob());
  // A pipe may hold other data this time.
  const bool same_data = lease->run.pipes.empty() || request.interpreted;
  return own.job == running.job && own.words == running.words && own.folder == running.folder &&
         same_data && job.code_digest == lease->run.code_digest &&
         job.data_digest == lease->run.data_digest;
}

std::optional<std::filesystem::path> find_run_to_join(const RunRequest& request) try {
  std::vector folders{request.run_folder};
  if (request.run_folder.empty()) {
    const std::filesystem::path parent = default_runs_folder();
    folders.clear();
    for (const std::string& name : storage().list(parent)) folders.push_back(parent / name);
  }
  for (const std::filesystem::path& folder : folders) {
    const std::optional<LeaseRecord> lease = newest_lease(folder);
    if (!is_run_of(request, lease) || lease->released || !lease->looks_alive()) continue;
    // On the first root's host, the lock tells sooner.
    if (lease->run.failovers == 0 && lease->host == host_name()) continue;
    if (LeaseFiles files(folder, kBriefRetries); !lapses(files, *lease))
      return absolute_place(folder);
  }
  return std::nullopt;
} catch (const std::runtime_error&) {
  return std::nullopt;  // The run meets the same error, and its report says so.
}

}  // namespace understudy::engine
