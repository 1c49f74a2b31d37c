#include "benchmarks/measure.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "base/files/descriptor.hpp"
#include "benchmarks/process_tree_memory.hpp"

namespace understudy::benchmarks {
namespace {

using engine::Descriptor;

constexpr int kCannotExecute = 127;
constexpr int kSignalled = 128;
constexpr std::chrono::milliseconds kMemorySampleInterval{1};

// posix_spawn cannot tie the child's life to ours, and fork would charge it for our page tables.
[[gnu::noinline]] pid_t start(char* const* arguments, int input, int output) {
  const pid_t parent = ::getpid();
  const pid_t child = ::vfork();
  if (child != 0) return child;
  if (::setpgid(0, 0) == 0 && ::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == parent &&
      ::dup2(input, STDIN_FILENO) >= 0 && ::dup2(output, STDOUT_FILENO) >= 0 &&
      ::dup2(output, STDERR_FILENO) >= 0) {
    ::execv(arguments[0], arguments);
  }
  ::_exit(kCannotExecute);
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

/// A child that leads a process group. Until it is reaped, no other group can take its number.
class Group {
 public:
  explicit Group(pid_t leader) : leader_(leader) {
    if (leader <= 1) engine::throw_errno("cannot start a process");
  }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() {
    if (!reaped_) reap();
  }

  pid_t leader() const { return leader_; }
  void kill() const { ::kill(-leader_, SIGKILL); }

  /// Returns the leader's exit status.
  int wait() const {
    siginfo_t end{};
    if (TEMP_FAILURE_RETRY(::waitid(P_PID, leader_, &end, WEXITED | WNOWAIT)) != 0) {
      engine::throw_errno("cannot wait for a process");
    }
    return end.si_code == CLD_EXITED ? end.si_status : kSignalled + end.si_status;
  }

  /// Returns the CPU seconds of all. A process's own include those of the children it has reaped.
  double reap() {
    kill();
    reaped_ = true;
    double seconds = 0;
    for (rusage usage{}; TEMP_FAILURE_RETRY(::wait4(-leader_, nullptr, 0, &usage)) > 0;) {
      seconds += seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    }
    return seconds;
  }

 private:
  pid_t leader_;
  bool reaped_ = false;
};

std::jthread follow_memory(pid_t root, std::uint64_t& peak_bytes) {
  return std::jthread([root, &peak_bytes](const std::stop_token& ended) {
    ProcessTreeMemory memory(root);
    do {
      peak_bytes = std::max(peak_bytes, memory.bytes());
      std::this_thread::sleep_for(kMemorySampleInterval);
    } while (!ended.stop_requested());
  });
}

}  // namespace

Cost run_program(const Program& program) {
  std::vector<std::string> words = program.command;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  if (::access(words.at(0).c_str(), X_OK) != 0) engine::throw_errno("cannot run " + words[0]);
  const Descriptor input(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor log(
      ::open(program.log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600));
  if (!log) engine::throw_errno("cannot write " + program.log);
  // Orphans become our children, so that their time is counted and their end can be awaited.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);

  Cost cost;
  const Stopwatch stopwatch;
  Group group(start(arguments.data(), input.get(), log.get()));
  {
    const std::stop_callback on_stop(program.stop, [&group] { group.kill(); });
    const std::jthread follower =
        program.measure_memory ? follow_memory(group.leader(), cost.peak_bytes) : std::jthread();
    cost.exit_status = group.wait();
    cost.wall_seconds = stopwatch.seconds();
  }
  cost.cpu_seconds = group.reap();
  return cost;
}

}  // namespace understudy::benchmarks
