#include "runs/cluster/ssh_nodes.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <utility>

#include "base/words.hpp"

namespace understudy::engine {
namespace {

using namespace std::chrono_literals;

constexpr auto kBetweenReaps = 20ms;
constexpr auto kTimeToEnd = 2s;

}  // namespace

SshNodes::SshNodes(Plan plan) : plan_(std::move(plan)) {
  try {
    for (const std::string& host : plan_.hosts) start(host);
    watcher_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested() && reap(true)) std::this_thread::sleep_for(kBetweenReaps);
    });
  } catch (...) {
    end_all();
    throw;
  }
}

SshNodes::~SshNodes() {
  watcher_ = {};
  if (!leaves_running_) end_all();
}

void SshNodes::start(const std::string& host) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot start ssh");
  }
  const Descriptor theirs(ends[0]);
  Child& child = children_.emplace_back(Child{host, 0, Descriptor(ends[1])});
  write_all(child.input.get(), plan_.key);

  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, theirs.get(), STDIN_FILENO);
  // The root's standard output may be carrying the result.
  ::posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  // Ctrl-C is for the root alone, which needs its nodes for the last checkpoint.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  std::array<std::string, 6> words{"sh", "-c", "exec " + plan_.ssh + " \"$@\"",
                                   "sh", host, "exec " + shell_command(plan_.command)};
  std::array<char*, words.size() + 1> argv{};
  for (std::size_t at = 0; at < words.size(); ++at) argv[at] = words[at].data();
  pid_t pid = 0;
  const int error = ::posix_spawn(&pid, "/bin/sh", &files, &attributes, argv.data(), environ);
  ::posix_spawn_file_actions_destroy(&files);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) throw_errno("cannot start ssh", error);
  child.pid = pid;
}

bool SshNodes::reap(bool tell) {
  bool any = false;
  for (Child& child : children_) {
    if (child.pid <= 0) continue;
    int status = 0;
    if (::waitpid(child.pid, &status, WNOHANG) == 0) {
      any = true;
      continue;
    }
    child.pid = 0;
    if (tell)
      plan_.on_end(child.host, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  }
  return any;
}

void SshNodes::end_all() {
  for (Child& child : children_) child.input = Descriptor();
  for (auto waited = 0ms; reap(false) && waited < kTimeToEnd; waited += kBetweenReaps) {
    std::this_thread::sleep_for(kBetweenReaps);
  }
  for (const Child& child : children_) {
    if (child.pid <= 0) continue;
    ::kill(child.pid, SIGKILL);
    TEMP_FAILURE_RETRY(::waitpid(child.pid, nullptr, 0));
  }
}

}  // namespace understudy::engine
