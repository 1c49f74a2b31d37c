#include "base/process/live_children.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace understudy::engine {
namespace {

// One slot for each worker that a run can have. 0 marks a free slot.
constinit std::array<std::atomic<pid_t>, 1024> live_children{};

void replace_live_child(pid_t from, pid_t to) {
  for (std::atomic<pid_t>& place : live_children) {
    if (pid_t expected = from; place.compare_exchange_strong(expected, to)) return;
  }
}

}  // namespace

void add_live_child(pid_t child) { replace_live_child(0, child); }

void remove_live_child(pid_t child) { replace_live_child(child, 0); }

void kill_and_reap_live_children() {
  for (std::atomic<pid_t>& place : live_children) {
    const pid_t child = place.exchange(0);
    if (child > 0 && ::kill(child, SIGKILL) == 0) TEMP_FAILURE_RETRY(::waitpid(child, nullptr, 0));
  }
}

}  // namespace understudy::engine
