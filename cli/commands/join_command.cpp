#include "cli/commands/join_command.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <iostream>
#include <utility>

#include "base/environment.hpp"
#include "cli/options/cluster_options.hpp"
#include "cli/signals.hpp"

namespace understudy::engine {
namespace {

std::string read_key_from_input() {
  std::string key;
  for (std::string line; std::getline(std::cin, line);) {
    key += line + '\n';
    if (line.starts_with("-----END PRIVATE KEY")) return key;
  }
  throw InputError("--from-ssh needs a key on standard input");
}

// The root sends nothing after the key, so any activity on standard input means that it has closed.
bool input_has_closed() {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return ::poll(&input, 1, 0) > 0;
}

}  // namespace

int join_command(const std::string& command, const JobFinder& find_job,
                 std::span<const std::string> words) {
  std::vector<Option> options{
      {"ADDRESS", "HOST:PORT", "Where the run's root listens (default: as its lease says)",
       "The run"},
      {"--run-dir", "DIR", "The run directory, with the lease and perhaps the key", "The run"},
      {"--listen", "ADDRESS", "Where to listen if this host becomes the root", "The run"},
      {"--from-ssh", "", "Used by --hosts: read the key from standard input", "The run"},
      {"--quiet", "", "Show only warnings and errors", "The run"}};
  for (Option& option : node_options()) options.push_back(std::move(option));
  const auto arguments = parse_or_help(
      {command, "Adds this host to a run as a node, until the run ends.", options, ""}, words);
  if (!arguments) return 0;
  ClusterHost host{read_join_command(*arguments), find_job, arguments->flag("--quiet")};
  std::string& root = host.request.cluster.address.host;
  if (arguments->flag("--from-ssh")) {
    host.request.launched = true;
    host.request.ssh_has_ended = input_has_closed;
    host.known.keys = {read_key_from_input()};
    const std::string connection = variable("SSH_CONNECTION");
    if (root.empty()) root = connection.substr(0, connection.find(' '));
  }
  if (root.empty() && host.request.run_folder.empty())
    throw InputError("the address needs the root's host, as in host:7420");
  StopSwitch stop;
  const RunSignals signals(stop, true);
  return exit_status(serve_in_cluster(host, stop).status);
}

int keygen_command(const std::string& command, std::span<const std::string> words) {
  const auto arguments = parse_or_help(
      {command,
       "Creates a key for hosts with no shared folder. Anyone who has it can join your runs.",
       {{"FILE", "FILE", "Where to write it (default: where run and join look)", "The key"}},
       ""},
      words);
  if (!arguments) return 0;
  const auto named = arguments->last("FILE");
  const std::filesystem::path file = named ? std::filesystem::path(*named) : home_key_file();
  if (!create_key(file)) {
    throw InputError(file.native() + " exists already; remove it first to replace it");
  }
  fmt::print("Wrote {}. Copy it to every host{}.\n", file.native(),
             named ? ", and pass it with --key" : ", at the same path");
  return 0;
}

}  // namespace understudy::engine
