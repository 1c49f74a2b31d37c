#include "supervision/process/crash_handler.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
#include <boost/stacktrace.hpp>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <type_traits>
#include <utility>

#include "actors/runtime/task_context.hpp"
#include "base/files/descriptor.hpp"

namespace understudy::engine {
namespace {

using Header = std::optional<TaskContext>;
static_assert(std::is_trivially_copyable_v<Header>);

constexpr std::size_t kOwnFrames = 2;
constexpr std::size_t kMostFrames = 48;
constexpr std::size_t kMostTraceBytes = 32'000;  // Less than a pipe usually holds.
constexpr unsigned kSecondsBetweenChecks = 2;
constexpr int kMostChecks = 15;

int crash_report_fd = -1;
pid_t worker_pid = 0;  // A child that the job forks inherits the handlers, but must not report.
std::atomic<int> fatal_signal = 0;
clockid_t reporter_clock;

[[noreturn]] void die_of(int signal) {
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
  std::_Exit(EXIT_FAILURE);
}

// On a busy machine the trace is slow, but only a thread that is stuck uses no processor time.
void check_reporter(int /*signal*/) {
  constexpr std::int64_t kLeastMicroseconds = 1000;  // More than this handler itself takes.
  static int checks = 0;
  static std::int64_t used_before = 0;
  timespec time{};
  ::clock_gettime(reporter_clock, &time);
  const std::int64_t used = time.tv_sec * 1'000'000 + time.tv_nsec / 1000;
  const bool stuck = used - std::exchange(used_before, used) < kLeastMicroseconds;
  if (stuck || ++checks == kMostChecks) die_of(fatal_signal);
  ::alarm(kSecondsBetweenChecks);
}

// Naming the frames allocates, which a signal handler must not do. The process is lost anyway, and
// if the crash has left the heap locked, the alarm ends it.
[[gnu::noinline]] void write_crash_report(int signal) {
  if (int nothing = 0; !fatal_signal.compare_exchange_strong(nothing, signal)) {
    for (;;) ::pause();
  }
  const Header header = this_thread_task();
  write_all(crash_report_fd, {reinterpret_cast<const char*>(&header), sizeof header});
  struct sigaction action {};
  action.sa_handler = check_reporter;
  action.sa_flags = SA_NODEFER | SA_RESTART;
  ::pthread_getcpuclockid(::pthread_self(), &reporter_clock);
  ::sigaction(SIGALRM, &action, nullptr);
  ::alarm(kSecondsBetweenChecks);
  const std::string trace = to_string(boost::stacktrace::stacktrace(kOwnFrames, kMostFrames));
  write_all(crash_report_fd, std::string_view(trace).substr(0, kMostTraceBytes));
}

void on_crash(int signal) {
  if (::getpid() == worker_pid) write_crash_report(signal);
  die_of(signal);
}

// The older static objects are not destroyed, since other workers' threads are still using them.
void on_call_to_exit(int status, void* /*unused*/) {
  if (::getpid() != worker_pid) return;
  write_crash_report(SIGABRT);
  static_cast<void>(std::fflush(nullptr));
  std::_Exit(status);
}

}  // namespace

void install_crash_handler(int fd) {
  // Nothing reads the pipe until this process ends, and a user with many pipes gets small ones.
  ::fcntl(fd, F_SETFL, ::fcntl(fd, F_GETFL) | O_NONBLOCK);
  crash_report_fd = fd;
  worker_pid = ::getpid();
  struct sigaction action {};
  action.sa_handler = on_crash;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (int signal : kCrashSignals) ::sigaction(signal, &action, nullptr);
  ::on_exit(on_call_to_exit, nullptr);
}

void read_crash_report(std::string_view report, Failure& failure) {
  Header header;
  if (report.size() < sizeof header) return;
  std::memcpy(static_cast<void*>(&header), report.data(), sizeof header);
  if (header) {
    failure.culprit = header->worker;
    failure.place = header->place;
  }
  failure.stack_trace = report.substr(sizeof header);
}

}  // namespace understudy::engine
