#include "cli/signals.hpp"

#include <semaphore.h>
#include <sysexits.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "cli/output/printer.hpp"

namespace understudy::engine {
namespace {

// Posting to a semaphore is among the few things that a signal handler may do.
sem_t& arrivals() {
  static sem_t semaphore;
  return semaphore;
}

std::atomic<int> pending_signals = 0;
std::atomic<int> last_signal = 0;

void note_signal(int signal) {
  const int saved = errno;
  last_signal = signal;
  if (signal != SIGUSR1) ++pending_signals;
  ::sem_post(&arrivals());
  errno = saved;
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  ::sigaction(signal, &action, nullptr);
}

void stop_on_signal(StopSwitch& stop, bool quiet) {
  const bool again = stop.requested();
  if (again) exit_soon();
  last_signal == SIGTERM ? stop.request_to_leave() : stop.request();
  if (!again && !quiet)
    say_without_waiting("stopping at the next barrier; signal again to stop now");
}

}  // namespace

StopSignals::StopSignals(std::function<void()> on_signal, std::function<void()> on_notice) {
  ::sem_init(&arrivals(), 0, 0);
  pending_signals = 0;
  for (const int signal : {SIGTERM, SIGINT}) handle(signal, note_signal);
  if (on_notice) handle(SIGUSR1, note_signal);
  for (const int signal : {SIGPIPE, SIGXFSZ}) handle(signal, SIG_IGN);
  // A parent that ignores SIGCHLD passes that on, and the workers' exit statuses would be lost.
  handle(SIGCHLD, SIG_DFL);
  listener_ = std::jthread([on_signal = std::move(on_signal),
                            on_notice = std::move(on_notice)](const std::stop_token& ending) {
    while (!ending.stop_requested()) {
      if (::sem_wait(&arrivals()) != 0 || ending.stop_requested()) continue;
      if (pending_signals > 0) {
        --pending_signals;
        on_signal();
      } else if (on_notice) {
        on_notice();
      }
    }
  });
}

RunSignals::RunSignals(StopSwitch& stop, bool quiet)
    : signals_([&stop, quiet] { stop_on_signal(stop, quiet); },
               [&stop, quiet] {
                 if (!stop.requested()) stop_on_signal(stop, quiet);
               }) {}

std::function<void()> stop_requester(StopSwitch& stop) {
  return [&stop] {
    if (stop.requested()) exit_soon();
    stop.request();
  };
}

void exit_soon() {
  constexpr unsigned kCleanExitSeconds = 10;
  static std::atomic<bool> armed = false;
  if (armed.exchange(true)) return;
  handle(SIGALRM, [](int /*signal*/) { std::_Exit(EX_TEMPFAIL); });
  ::alarm(kCleanExitSeconds);
}

StopSignals::~StopSignals() {
  listener_.request_stop();
  ::sem_post(&arrivals());
}

}  // namespace understudy::engine
