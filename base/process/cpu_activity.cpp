#include "base/process/cpu_activity.hpp"

#include <ctime>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

#include "base/process/proc_files.hpp"

namespace understudy::engine {
namespace {

bool has_runnable_thread(pid_t process) {
  std::error_code error;
  std::filesystem::directory_iterator thread("/proc/" + std::to_string(process) + "/task", error);
  for (; !error && thread != std::filesystem::directory_iterator(); thread.increment(error)) {
    if (is_runnable(thread->path())) return true;
  }
  return false;
}

}  // namespace

bool CpuActivity::is_busy(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (::clock_getcpuclockid(process, &clock) != 0 || ::clock_gettime(clock, &time) != 0) {
    return false;
  }
  const auto used = std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  return std::exchange(used_, used) != used || has_runnable_thread(process);
}

}  // namespace understudy::engine
