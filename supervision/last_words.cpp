#include "supervision/last_words.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
#include <boost/stacktrace.hpp>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <type_traits>
#include <utility>

#include "actors/blame.hpp"
#include "messages/descriptor.hpp"

namespace understudy::engine {
namespace {

using Header = std::optional<Duty>;
static_assert(std::is_trivially_copyable_v<Header>);

constexpr std::size_t kOwnFrames = 2;
constexpr std::size_t kMostFrames = 48;
constexpr std::size_t kMostTraceBytes = 32'000;  // Less than a pipe usually holds.
constexpr unsigned kSecondsBetweenLooks = 2;
constexpr int kMostLooks = 15;
constexpr int kMostPausesForLogs = 400;

int last_words_fd = -1;
pid_t worker_pid = 0;  // A child that the job forks inherits the handlers, and has nothing to say.
std::atomic<int> dying_of = 0;
clockid_t speaker_clock;

[[noreturn]] void die_of(int signal) {
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
  std::_Exit(EXIT_FAILURE);
}

// On a busy machine the trace is slow, but only a thread that is stuck uses no processor time.
void look_at_speaker(int /*signal*/) {
  constexpr std::int64_t kLeastMicroseconds = 1000;  // More than this handler itself takes.
  static int looks = 0;
  static std::int64_t used_before = 0;
  timespec time{};
  ::clock_gettime(speaker_clock, &time);
  const std::int64_t used = time.tv_sec * 1'000'000 + time.tv_nsec / 1000;
  const bool stuck = used - std::exchange(used_before, used) < kLeastMicroseconds;
  if (stuck || ++looks == kMostLooks) die_of(dying_of);
  ::alarm(kSecondsBetweenLooks);
}

// Naming the frames allocates, which a signal handler must not do. The process is lost anyway, and
// if the crash has left the heap locked, the alarm ends it.
[[gnu::noinline]] void speak(int signal) {
  if (int nothing = 0; !dying_of.compare_exchange_strong(nothing, signal)) {
    for (;;) ::pause();
  }
  const Header header = this_thread_duty();
  write_all(last_words_fd, {reinterpret_cast<const char*>(&header), sizeof header});
  struct sigaction action {};
  action.sa_handler = look_at_speaker;
  action.sa_flags = SA_NODEFER | SA_RESTART;
  ::pthread_getcpuclockid(::pthread_self(), &speaker_clock);
  ::sigaction(SIGALRM, &action, nullptr);
  ::alarm(kSecondsBetweenLooks);
  const std::string trace = to_string(boost::stacktrace::stacktrace(kOwnFrames, kMostFrames));
  write_all(last_words_fd, std::string_view(trace).substr(0, kMostTraceBytes));
  constexpr timespec kPause{.tv_nsec = 5'000'000};
  for (int pauses = 0; mailboxes_being_logged != 0 && pauses < kMostPausesForLogs; ++pauses) {
    ::nanosleep(&kPause, nullptr);
  }
}

void on_crash(int signal) {
  if (::getpid() == worker_pid) speak(signal);
  die_of(signal);
}

// The older static objects are not destroyed, since other workers' threads are still using them.
void on_call_to_exit(int status, void* /*unused*/) {
  if (::getpid() != worker_pid) return;
  speak(SIGABRT);
  static_cast<void>(std::fflush(nullptr));
  std::_Exit(status);
}

}  // namespace

void leave_last_words_in(int fd) {
  // Nothing reads the pipe before this process has ended, and a user with many gets small ones.
  ::fcntl(fd, F_SETFL, ::fcntl(fd, F_GETFL) | O_NONBLOCK);
  last_words_fd = fd;
  worker_pid = ::getpid();
  struct sigaction action {};
  action.sa_handler = on_crash;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (int signal : kCrashSignals) ::sigaction(signal, &action, nullptr);
  ::on_exit(on_call_to_exit, nullptr);
}

void read_last_words(std::string_view words, Failure& failure) {
  Header header;
  if (words.size() < sizeof header) return;
  std::memcpy(static_cast<void*>(&header), words.data(), sizeof header);
  if (header) {
    failure.culprit = header->worker;
    failure.place = header->place;
  }
  failure.stack_trace = words.substr(sizeof header);
}

}  // namespace understudy::engine
