#include "cli/options/cluster_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "base/environment.hpp"
#include "cli/options/destinations.hpp"
#include "cli/options/values.hpp"

namespace understudy::engine {
namespace {

constexpr const char* kClusterGroup = "Several hosts";
constexpr std::uint32_t kMaxNodes = 1024;
constexpr Seconds kDefaultGrace{25};
constexpr const char* kDefaultSsh = "ssh -o BatchMode=yes -o ConnectTimeout=20";

std::optional<std::uint32_t> nodes_in(const Arguments& arguments) {
  return given_count(arguments, "--nodes", 1, kMaxNodes);
}

HostPort address_in(const OptionText& text) {
  const std::optional<HostPort> address = parse_address(text.text);
  if (!address) text.refuse("an address such as host:7420, [::1]:7420 or :7420");
  return *address;
}

PortRange ports_in(const OptionText& text) {
  const std::size_t dash = text.text.find('-');
  if (dash == std::string::npos) text.refuse("a range such as 7421-7484");
  const auto first = OptionText{text.option, text.text.substr(0, dash)}.count(1, UINT16_MAX);
  const auto last = OptionText{text.option, text.text.substr(dash + 1)}.count(first, UINT16_MAX);
  return {static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(last)};
}

std::vector<std::string> hosts_in(const OptionText& text) {
  std::vector<std::string> hosts;
  std::istringstream list(text.text + ",");
  for (std::string host; std::getline(list, host, ',');) {
    // ssh would take it for an option.
    if (host.empty() || host.starts_with('-')) text.refuse("host names separated by commas");
    hosts.push_back(host);
  }
  return hosts;
}

bool is_this_host(const std::string& host) {
  const std::string own = host_name();
  return host == "localhost" || host == own || host == own.substr(0, own.find('.'));
}

// The key and address, which the root and its nodes must derive in the same way.
ClusterRequest read_endpoint(const Arguments& arguments, const std::optional<Launched>& launched) {
  ClusterRequest cluster{.is_launched = launched.has_value(), .key_file = path(arguments, "--key")};
  if (cluster.key_file.empty()) cluster.key_file = variable("UNDERSTUDY_KEY");
  if (const auto text = given(arguments, "--listen")) {
    cluster.address = address_in(*text);
  } else if (launched && launched->root) {
    cluster.address = *launched->root;
    cluster.listens_everywhere = true;
  } else if (launched && launched->on_one_host) {
    cluster.address.host = kLoopback;
  }
  const HostPort& address = cluster.address;
  const bool complete = address.port != 0 && !address.host.empty() && !is_wildcard(address.host);
  if (launched && !complete) cluster.launch = launched->id.empty() ? "launch" : launched->id;
  return cluster;
}

Seconds join_timeout_in(const Arguments& arguments) {
  const auto text = given(arguments, "--join-timeout");
  return text ? text->duration() : ClusterOptions().join_timeout;
}

// If the list includes this host, the root serves as its node, with no ssh.
void add_hosts(const Arguments& arguments, const OptionText& text, RunRequest& request) {
  ClusterRequest& cluster = request.cluster;
  ClusterOptions& options = request.options.cluster.value();
  cluster.hosts = hosts_in(text);
  cluster.ssh = arguments.last("--ssh").value_or(kDefaultSsh);
  const auto count = static_cast<std::uint32_t>(cluster.hosts.size());
  options.nodes = nodes_in(arguments).value_or(count);
  options.launched_nodes = count;
  if (cluster.address.host.empty() && std::ranges::all_of(cluster.hosts, is_loopback)) {
    cluster.address.host = kLoopback;
  }
  const auto own = std::ranges::find_if(cluster.hosts, is_this_host);
  options.root_works = own != cluster.hosts.end();
  if (options.root_works) cluster.hosts.erase(own);
}

}  // namespace

std::vector<Option> node_options() {
  return {{"--key", "FILE",
           "Key file from keygen (default: $UNDERSTUDY_KEY, else in the run or home directory)",
           kClusterGroup},
          {"--scratch-dir", "DIR", "Keep the logs here, on each host's local disk", kClusterGroup},
          {"--join-timeout", "TIME", "How long the hosts wait for each other (default: 60s)",
           kClusterGroup}};
}

std::vector<Option> cluster_options() {
  std::vector<Option> options{
      {"--listen", "ADDRESS", "The address at which nodes join, such as host:7420", kClusterGroup},
      {"--nodes", "N", "Start on N hosts, including this one; more may join later", kClusterGroup},
      {"--rebalance", "on|off", "Move workers to hosts that join (default: on)", kClusterGroup},
      {"--hosts", "A,B,...", "Start a node on each of these hosts through ssh", kClusterGroup},
      {"--ssh", "COMMAND", fmt::format("The command that --hosts uses (default: {})", kDefaultSsh),
       kClusterGroup},
      {"--ports", "FIRST-LAST", "Ports for worker processes to listen on (default: any)",
       kClusterGroup},
      {"--failover", "on|off", "Whether a node takes over when the root is lost (default: on)",
       kClusterGroup},
      {"--on-sigterm", "stop|hand-over",
       "What the root does on SIGTERM: stop the run, or pass it to a node (default: stop)",
       kClusterGroup},
      {"--grace", "TIME", "Time allowed to exit after SIGTERM (default in a cluster: 25s)",
       kClusterGroup}};
  for (Option& option : node_options()) options.push_back(std::move(option));
  return options;
}

std::optional<Launched> launch_of(const Arguments& arguments) {
  const std::optional<std::uint32_t> nodes = nodes_in(arguments);
  if (arguments.last("--hosts") || (nodes == 1U && !arguments.last("--listen")))
    return std::nullopt;
  std::optional<Launched> launched = read_launcher();
  // The pods of an indexed Job may each have a run of their own.
  if (!launched || launched->size.value_or(nodes ? 2 : 1) < 2) return std::nullopt;
  if (!launched->size && !arguments.last("--listen")) {
    throw InputError("in a Kubernetes Job, --nodes needs --listen with the name of pod 0");
  }
  return launched;
}

void read_cluster(const Arguments& arguments, const std::optional<Launched>& launched,
                  RunRequest& request) {
  request.scratch_folder = path(arguments, "--scratch-dir");
  if (const auto text = given(arguments, "--grace")) request.options.grace = text->duration();
  const std::optional<std::uint32_t> nodes = nodes_in(arguments);
  const auto hosts = given(arguments, "--hosts");
  const auto rebalance = given(arguments, "--rebalance");
  const bool rebalances = !rebalance || rebalance->choice({"on", "off"}) == 0;
  if (!launched && !hosts && !arguments.last("--listen")) {
    if (nodes > 1U)
      throw InputError("--nodes needs --listen or --hosts, unless a launcher starts the nodes");
    return;
  }
  if (request.processes == 0U) throw InputError("a run on several hosts cannot use --processes 0");
  request.cluster = read_endpoint(arguments, launched);
  if (const auto text = given(arguments, "--ports")) request.cluster.ports = ports_in(*text);
  if (const auto text = given(arguments, "--failover"))
    request.cluster.fails_over = text->choice({"on", "off"}) == 0;
  if (const auto text = given(arguments, "--on-sigterm"))
    request.cluster.hands_over = text->choice({"stop", "hand-over"}) == 1;
  request.cluster.local_files = local_files_of(arguments);
  request.options.grace = request.options.grace.value_or(kDefaultGrace);
  request.options.cluster = {.nodes = nodes.value_or(launched ? launched->size.value_or(1) : 1),
                             .join_timeout = join_timeout_in(arguments),
                             .launched_nodes = launched ? launched->size.value_or(0) : 0,
                             .rebalance = rebalances};
  if (hosts) add_hosts(arguments, *hosts, request);
  // The log that does not fit in memory may go to a shared file system.
  constexpr std::uint64_t kClusterLogBudget = std::uint64_t{256} << 20U;
  if (!arguments.last("--log-budget"))
    request.options.recovery.log_budget_bytes = kClusterLogBudget;
}

JoinRequest read_join(const Arguments& arguments, const std::optional<Launched>& launched) {
  JoinRequest request{.cluster = read_endpoint(arguments, launched),
                      .run_folder = path(arguments, "--run-dir"),
                      .scratch_folder = path(arguments, "--scratch-dir"),
                      .timeout = join_timeout_in(arguments)};
  // Kubernetes, the one launcher that gives no size, replaces a pod that fails.
  request.launched = launched && launched->size;
  return request;
}

JoinRequest read_join_command(const Arguments& arguments) {
  JoinRequest request = read_join(arguments, std::nullopt);
  if (arguments.last("--listen")) request.own_address = std::exchange(request.cluster.address, {});
  const auto text = given(arguments, "ADDRESS");
  if (text && is_url(text->text)) {
    request.run_folder = text->text;
  } else if (text) {
    request.cluster.address = address_in(*text);
  } else if (request.run_folder.empty()) {
    throw InputError("name the address at which the root listens, such as host:7420, or --run-dir");
  }
  return request;
}

}  // namespace understudy::engine
