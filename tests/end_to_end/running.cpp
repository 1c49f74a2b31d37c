#include "tests/end_to_end/running.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <thread>

#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {
namespace {

bool has_all(const Json& event, const Json& fields) {
  for (const auto& [key, value] : fields.items()) {
    if (!event.contains(key) || event[key] != value) return false;
  }
  return true;
}

pid_t parent_of(pid_t process) {
  const std::string status = read_text("/proc/" + std::to_string(process) + "/status");
  const std::size_t line = status.find("\nPPid:");
  return line == std::string::npos ? 0 : std::stoi(status.substr(line + 6));
}

pid_t spawn_shell(std::string command, const std::filesystem::path& folder,
                  const std::filesystem::path& output, const std::filesystem::path& errors) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  ::posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&actions, 1, output.c_str(), O_WRONLY | O_CREAT, 0600);
  ::posix_spawn_file_actions_addopen(&actions, 2, errors.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::string shell = "/bin/sh";
  std::string option = "-c";
  const std::array<char*, 4> words{shell.data(), option.data(), command.data(), nullptr};
  pid_t pid = 0;
  const int error = ::posix_spawn(&pid, words[0], &actions, &attributes, words.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "posix_spawn");
  return pid;
}

}  // namespace

void await(const std::string& what, const std::function<bool()>& condition,
           std::chrono::milliseconds pause) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("waited in vain for " + what);
    }
    std::this_thread::sleep_for(pause);
  }
}

std::vector<Json> Ended::all(const std::string& event) const {
  std::vector<Json> found = events;
  std::erase_if(found, [&](const Json& one) { return one.at("event") != event; });
  return found;
}

Running::Running(const std::filesystem::path& folder, std::filesystem::path prefix,
                 const std::string& command)
    : prefix_(std::move(prefix)) {
  // Workers that outlive their root become children of the test, which thus cannot miss them.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_ = spawn_shell(command, folder, file(".out"), file(".err"));
}

Running::~Running() {
  // A child in the group keeps the group's number from being given to anything else.
  siginfo_t child{};
  if (::waitid(P_PGID, pid_, &child, WEXITED | WNOHANG | WNOWAIT) != 0) return;
  ::killpg(pid_, SIGKILL);
  while (::waitid(P_PGID, pid_, &child, WEXITED) == 0) continue;
}

bool Running::has_ended() const {
  siginfo_t child{};
  return reaped_ ||
         (::waitid(P_PID, pid_, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid == pid_);
}

std::string Running::messages() const { return read_text(file(".err")); }

const std::vector<Json>& Running::events() {
  std::ifstream lines(file(".events"));
  lines.seekg(static_cast<std::streamoff>(bytes_read_));
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    events_.push_back(Json::parse(line));
    bytes_read_ += line.size() + 1;
  }
  return events_;
}

Json Running::await_event(const Json& fields) {
  std::size_t next = 0;
  await(fields.dump(), [&] {
    const bool ended = has_ended();
    for (events(); next < events_.size(); ++next) {
      if (has_all(events_[next], fields)) return true;
    }
    if (ended) throw std::runtime_error("no event " + fields.dump() + " in:\n" + messages());
    return false;
  });
  return events_[next];
}

pid_t Running::pid_of(int worker) {
  const Json start{{"event", "worker_started"}, {"worker", worker}};
  await_event(start);
  const auto matches = [&](const Json& event) { return has_all(event, start); };
  return std::find_if(events_.rbegin(), events_.rend(), matches)->at("pid");
}

void Running::signal_root(int signal) const {
  if (!reaped_) ::kill(pid_, signal);
}

void Running::signal_group(int signal) const {
  if (!reaped_) ::killpg(pid_, signal);
}

bool Running::signal_child(pid_t worker_process, int signal) const {
  // The handle stays with the process that had the number when it was opened.
  const auto handle = static_cast<int>(::syscall(SYS_pidfd_open, worker_process, 0));
  if (handle < 0) return false;
  const bool sent = !reaped_ && parent_of(worker_process) == pid_ &&
                    ::syscall(SYS_pidfd_send_signal, handle, signal, nullptr, 0) == 0;
  ::close(handle);
  return sent;
}

// Returns whether no process of the group is left.
bool Running::reap_group() const {
  siginfo_t child{};
  return ::waitid(P_PGID, pid_, &child, WEXITED | WNOHANG) != 0;
}

Ended Running::wait() {
  if (reaped_) throw std::logic_error("a run is waited for only once");
  try {
    await("the end of the run", [this] { return has_ended(); });
  } catch (const std::runtime_error&) {
    throw std::runtime_error("the run hangs after:\n" + messages());
  }
  int status = 0;
  reaped_ = ::waitpid(pid_, &status, 0) == pid_;
  if (WIFSIGNALED(status)) await("the workers to follow their root", [&] { return reap_group(); });
  if (!reap_group()) throw std::runtime_error("a worker process outlived its root");
  const std::string report = read_text(file(".report"));
  return {.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          .standard_output = read_text(file(".out")),
          .messages = messages(),
          .report = report.empty() ? Json() : Json::parse(report),
          .events = events()};
}

}  // namespace understudy::testing
