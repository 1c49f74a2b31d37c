#include "base/process/memory_need.hpp"

#include <cmath>
#include <optional>

#include "base/process/memory_limits.hpp"
#include "base/process/proc_files.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

// The host's own memory comes first among the limits, and its swap space counts too.
std::optional<MemoryLimit> least_memory_limit(const std::filesystem::path& root) {
  const std::uint64_t swap = read_kernel_figure(root / "proc/meminfo", "SwapTotal:").value_or(0);
  std::optional<MemoryLimit> least;
  for (MemoryLimit& limit : memory_limits(root)) {
    if (!least) limit.bytes += swap * 1024;
    if (!least || limit.bytes < least->bytes) least = std::move(limit);
  }
  return least;
}

std::string rounded_up(double number) { return std::to_string(std::llround(std::ceil(number))); }

}  // namespace

HostShare& this_thread_share() {
  thread_local HostShare share;
  return share;
}

double most_bytes_of_worker(const std::filesystem::path& root) {
  const std::optional<MemoryLimit> limit = least_memory_limit(root);
  return limit ? static_cast<double>(limit->bytes) / this_thread_share().workers_here : HUGE_VAL;
}

void require_memory(const std::string& what, MemoryNeed need, const std::filesystem::path& root) {
  const std::optional<MemoryLimit> limit = least_memory_limit(root);
  const auto [workers_here, workers] = this_thread_share();
  if (!limit || need.least_bytes * workers_here <= static_cast<double>(limit->bytes)) return;
  const double likely = need.likely_bytes * workers;
  throw InputError(what + " cannot fit in memory: this host would need at least " +
                   rounded_up(need.least_bytes * workers_here / 1e6) + " MB, which is more than " +
                   limit->name + ". The whole run needs up to about " + rounded_up(likely / 1e6) +
                   " MB, so " + rounded_up(likely / static_cast<double>(limit->bytes)) +
                   " such hosts should do");
}

}  // namespace understudy::engine
