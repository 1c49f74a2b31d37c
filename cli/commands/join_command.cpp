#include "cli/commands/join_command.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <iostream>
#include <thread>
#include <utility>

#include "base/background_writer.hpp"
#include "base/environment.hpp"
#include "cli/options/cluster_options.hpp"
#include "cli/output/printer.hpp"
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
void stop_at_end_of_input(const std::stop_token& done, StopSwitch& stop) {
  constexpr int kPauseMilliseconds = 50;
  for (pollfd input{STDIN_FILENO, POLLIN, 0}; !done.stop_requested();) {
    if (::poll(&input, 1, kPauseMilliseconds) <= 0) continue;
    stop.abort();
    return;
  }
}

}  // namespace

int serve_as_node(JoinRequest request, bool quiet, bool ends_with_input) {
  request.inform = [quiet](const std::string& text) {
    if (!quiet) say_without_waiting(text);
  };
  request.warn = [](const std::string& text) {
    say_without_waiting("warning: on " + host_name() + ", " + text);
  };
  StopSwitch stop;
  const auto on_signal = [&] {
    if (stop.requested()) exit_soon();
    stop.request();
  };
  const StopSignals signals(on_signal, [&] {
    if (!stop.requested()) on_signal();
  });
  std::jthread watcher;
  if (ends_with_input) watcher = std::jthread(stop_at_end_of_input, std::ref(stop));
  const RunEnd end = join(std::move(request), stop);
  if (!quiet && end.status == RunStatus::kSucceeded) say_without_waiting("the run is done");
  if (!quiet && end.status == RunStatus::kStopped) say_without_waiting("stopped");
  standard_error().drain([&] { return stop.requested(); });
  return exit_status(end.status);
}

int join_command(const std::string& command, std::span<const std::string> words) {
  std::vector<Option> options{
      {"ADDRESS", "HOST:PORT", "The address at which the run's root process listens", "The run"},
      {"--run-dir", "DIR", "The root's run directory, which holds the key", "The run"},
      {"--from-ssh", "",
       "Used by --hosts: read the key from standard input, and exit when it closes", "The run"},
      {"--quiet", "", "Show only warnings and errors", "The run"}};
  for (Option& option : node_options()) options.push_back(std::move(option));
  const auto arguments = parse_or_help(
      {command, "Adds this host to a run as a node, until the run ends.", options, ""}, words);
  if (!arguments) return 0;
  JoinRequest request = read_join(*arguments, std::nullopt);
  const bool from_ssh = arguments->flag("--from-ssh");
  std::string& host = request.cluster.address.host;
  request.launched = from_ssh;
  if (from_ssh) request.key = read_key_from_input();
  if (from_ssh && host.empty()) {
    const std::string connection = variable("SSH_CONNECTION");
    host = connection.substr(0, connection.find(' '));
  }
  if (host.empty()) throw InputError("the address needs the root's host, as in host:7420");
  return serve_as_node(std::move(request), arguments->flag("--quiet"), from_ssh);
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
