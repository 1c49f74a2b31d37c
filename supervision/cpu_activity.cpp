#include "supervision/cpu_activity.hpp"

#include <ctime>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>
#include <utility>

namespace understudy::engine {
namespace {

bool has_runnable_thread(pid_t process) {
  std::error_code error;
  std::filesystem::directory_iterator thread("/proc/" + std::to_string(process) + "/task", error);
  for (; !error && thread != std::filesystem::directory_iterator(); thread.increment(error)) {
    std::string line;
    std::getline(std::ifstream(thread->path() / "stat"), line, '\0');
    // The state follows the name, which may hold any character.
    const std::size_t end_of_name = line.rfind(')');
    if (end_of_name != std::string::npos && line.compare(end_of_name, 3, ") R") == 0) return true;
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
