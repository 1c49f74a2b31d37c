#include "supervision/process/spawn.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/files/descriptor.hpp"
#include "base/process/own_program.hpp"

namespace understudy::engine {
namespace {

constexpr int kCannotExecute = 127;

std::vector<std::string> own_arguments() {
  std::vector<std::string> arguments;
  std::ifstream file("/proc/self/cmdline");
  for (std::string argument; std::getline(file, argument, '\0');) arguments.push_back(argument);
  return arguments;
}

// /proc/self/exe would be the wrapper's. A container sees only the file's ordinary path, so that is
// used for as long as it refers to the running build.
std::string name_for_wrapper() {
  if (!interpreter_command().empty()) return interpreter_command().front();
  const std::filesystem::path running = "/proc/" + std::to_string(::getpid()) + "/exe";
  std::error_code error;
  const std::filesystem::path file = read_symlink(running, error);
  return equivalent(file, running, error) ? file : running;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Between fork and exec, in a process with threads, only async-signal-safe calls are allowed.
bool prepare_child(pid_t parent, int output_fd, const std::vector<int>& kept_fds) {
  // The parent may have died before the request.
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent) return false;
  // Reset the handlers as exec will, but before any signal is unblocked.
  for (int signal = 1; signal < NSIG; ++signal) {
    if (std::signal(signal, SIG_DFL) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
  }
  for (int signal : kIgnoredSignals) static_cast<void>(std::signal(signal, SIG_IGN));
  sigset_t none;
  ::sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
  for (int fd : kept_fds) {
    if (::fcntl(fd, F_SETFD, 0) != 0) return false;
  }
  // The root's standard output may be carrying the result.
  return ::dup2(output_fd, STDOUT_FILENO) >= 0 && ::dup2(output_fd, STDERR_FILENO) >= 0 &&
         ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0;
}

}  // namespace

pid_t spawn_this_program(const std::string& variable, int output_fd,
                         const std::vector<int>& kept_fds, const std::string& wrap) {
  std::vector<std::string> arguments = own_arguments();
  // This path refers to the running build, even after the file was replaced or removed.
  const char* program = wrap.empty() ? "/proc/self/exe" : "/bin/sh";
  if (!wrap.empty()) {
    arguments.at(0) = name_for_wrapper();
    arguments.insert(arguments.begin(), {"sh", "-c", "exec env " + wrap + " \"$@\"", "--wrap"});
  }
  std::vector<std::string> environment{variable};
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  const std::vector<char*> argv = pointers_to(arguments);
  const std::vector<char*> envp = pointers_to(environment);

  // The child must not run the parent's handlers.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child == 0) {
    if (prepare_child(parent, output_fd, kept_fds)) ::execve(program, argv.data(), envp.data());
    ::_exit(kCannotExecute);
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (child < 0) throw_errno("cannot start a worker process");
  return child;
}

}  // namespace understudy::engine
