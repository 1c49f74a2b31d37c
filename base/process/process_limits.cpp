#include "base/process/process_limits.hpp"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sysexits.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <new>
#include <string_view>
#include <system_error>
#include <thread>

#include "base/files/descriptor.hpp"
#include "base/process/live_children.hpp"
#include "base/process/proc_files.hpp"

namespace understudy::engine {
namespace {

struct MappingLimit {
  decltype(RLIMIT_AS) resource;
  const char* what;
  const char* option;
  const char* use;  ///< Its key in /proc/self/status.
};

// The peak, since unwinding has freed memory by the time that anyone asks.
constexpr std::array kMappingLimits{MappingLimit{RLIMIT_AS, "address space", "-v", "VmPeak:"},
                                    MappingLimit{RLIMIT_DATA, "data", "-d", "VmData:"}};

std::optional<std::uint64_t> soft_limit(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  if (::getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

std::string describe_limit(const MappingLimit& limit, std::uint64_t bytes) {
  return "the limit of " + std::to_string(bytes / 1'000'000) + " MB on " + limit.what +
         " (ulimit " + limit.option + " " + std::to_string(bytes / 1024) + ")";
}

std::size_t thread_stack_bytes() {
  std::size_t bytes = 0;
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_getstacksize(&attributes, &bytes);
  ::pthread_attr_destroy(&attributes);
  return bytes;
}

// The limit that has no room for another stack, if any.
std::string nearly_exhausted_address_space() {
  for (const MappingLimit& limit : kMappingLimits) {
    const std::optional<std::uint64_t> bytes = soft_limit(limit.resource);
    if (!bytes) continue;
    // Even the file cannot be read when no memory is left.
    const std::optional<std::uint64_t> used = read_kernel_figure("/proc/self/status", limit.use);
    if (!used || *used * 1024 + 2 * thread_stack_bytes() > *bytes) {
      return describe_limit(limit, *bytes);
    }
  }
  return "";
}

std::string limit_on_threads() {
  if (std::string limit = nearly_exhausted_address_space(); !limit.empty()) return limit;
  const std::optional<std::uint64_t> of_user = soft_limit(RLIMIT_NPROC);
  std::optional<std::uint64_t> least = of_user;
  std::string source = of_user ? "for this user (ulimit -u " + std::to_string(*of_user) + ")" : "";
  for (const Cgroup& group : cgroups_of("pids")) {
    const std::optional<std::uint64_t> most = read_kernel_figure(group.folder / "pids.max");
    if (!most || (least && *least <= *most)) continue;
    least = most;
    source = "on cgroup " + group.name + " (pids.max)";
  }
  if (!least) return "the system's limit on threads (kernel.threads-max or kernel.pid_max)";
  return "the limit of " + std::to_string(*least) + " processes and threads " + source;
}

std::string lack_of_threads() {
  return "cannot start a thread or process within " + limit_on_threads() +
         "; raise it, or use fewer --workers, --processes or --threads";
}

std::optional<std::string> lack_of_address_space() {
  const std::string limit = address_space_limit();
  if (limit.empty()) return std::nullopt;
  return "out of memory within " + limit + "; raise it, or use fewer --workers in each process";
}

// EAGAIN has other meanings. std::thread adds no text to it, and our own code says "cannot start".
bool is_refused_start(const std::system_error& error) {
  const std::string_view text = error.what();
  return error.code() == std::errc::resource_unavailable_try_again &&
         (text == error.code().message() || text.starts_with("cannot start"));
}

void (*leave_at_limit)(const char*) = nullptr;
std::terminate_handler usual_terminate = nullptr;
std::new_handler usual_new_handler = nullptr;
std::array<char, 256> out_of_memory_cause{"out of memory"};  ///< Written while there is memory.
thread_local bool must_allocate = false;

[[noreturn]] void leave_once(const char* cause) {
  static std::atomic<bool> leaving = false;
  if (!leaving.exchange(true)) leave_at_limit(cause);
  for (;;) ::pause();
}

[[noreturn]] void terminate_naming_limit() {
  try {
    const auto cause = std::current_exception() ? limit_behind_current_exception() : std::nullopt;
    if (cause) leave_once(cause->c_str());
  } catch (const std::bad_alloc&) {
    leave_once(out_of_memory_cause.data());
  }
  usual_terminate();
  std::abort();
}

void on_refused_allocation() {
  if (must_allocate) leave_once(out_of_memory_cause.data());
  if (usual_new_handler == nullptr) throw std::bad_alloc();
  usual_new_handler();
}

// glibc reserves 64 MiB for each new thread's arena for as long as there is room, which would leave
// none for stacks and for the job. With one arena for each GiB, they take a sixteenth.
void fit_arenas_to_address_space() {
  const std::optional<std::uint64_t> bytes = soft_limit(RLIMIT_AS);
  if (!bytes || ::secure_getenv("MALLOC_ARENA_MAX") != nullptr) return;
  constexpr std::uint64_t kArenasPerCore = 8;  // glibc's own bound.
  const std::uint64_t arenas = std::max<std::uint64_t>(*bytes >> 30U, 1);
  if (arenas >= kArenasPerCore * std::thread::hardware_concurrency()) return;
  ::mallopt(M_ARENA_MAX, static_cast<int>(arenas));  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

std::string address_space_limit() {
  for (const MappingLimit& limit : kMappingLimits) {
    if (const auto bytes = soft_limit(limit.resource)) return describe_limit(limit, *bytes);
  }
  return "";
}

std::optional<std::string> limit_behind_current_exception() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return lack_of_address_space();
  } catch (const std::system_error& error) {
    if (is_refused_start(error)) return lack_of_threads();
    if (error.code() == std::errc::not_enough_memory) return lack_of_address_space();
  } catch (...) {
    return std::nullopt;
  }
  return std::nullopt;
}

void exit_at_limit(const char* cause) {
  for (const char* part : {"understudy: error: ", cause, "\n"}) write_all(STDERR_FILENO, part);
  kill_and_reap_live_children();
  std::_Exit(EX_UNAVAILABLE);
}

void prepare_for_limits(void (*leave)(const char* cause)) {
  static std::once_flag once;
  std::call_once(once, [leave] {
    leave_at_limit = leave;
    usual_terminate = std::set_terminate(terminate_naming_limit);
    const std::optional<std::string> cause = lack_of_address_space();
    if (!cause) return;
    cause->copy(out_of_memory_cause.data(), out_of_memory_cause.size() - 1);
    usual_new_handler = std::set_new_handler(on_refused_allocation);
    fit_arenas_to_address_space();
  });
}

void leave_when_this_thread_cannot_allocate() { must_allocate = true; }

}  // namespace understudy::engine
