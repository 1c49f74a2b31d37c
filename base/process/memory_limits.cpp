#include "base/process/memory_limits.hpp"

#include <algorithm>
#include <utility>

#include "base/process/proc_files.hpp"

namespace understudy::engine {
namespace {

MemoryLimit limit_on(const Cgroup& group, std::uint64_t bytes, std::uint64_t used,
                     std::uint64_t reclaimable) {
  const std::uint64_t held = used - std::min(used, reclaimable);
  return {
      "the memory limit of " + std::to_string(bytes / 1'000'000) + " MB on cgroup " + group.name,
      bytes, bytes - std::min(bytes, held)};
}

// Shared memory is on neither list of file pages, so it counts as used.
std::optional<MemoryLimit> read_memory_limit(const Cgroup& group) {
  const auto file = [&](const char* name) { return read_kernel_figure(group.folder / name); };
  const auto stat = [&](const char* key) {
    return read_kernel_figure(group.folder / "memory.stat", key).value_or(0);
  };
  std::optional<MemoryLimit> limit;
  if (const auto unified = file("memory.max")) {
    limit = limit_on(group, *unified, file("memory.current").value_or(0),
                     stat("active_file") + stat("inactive_file") + stat("slab_reclaimable"));
    limit->times_reached = read_kernel_figure(group.folder / "memory.events", "oom").value_or(0);
  } else if (auto bytes = file("memory.limit_in_bytes")) {
    // In a container, the top group that is visible may be bound by one that is not.
    const std::uint64_t inherited = group.name == "/" ? stat("hierarchical_memory_limit") : 0;
    if (inherited != 0) bytes = std::min(*bytes, inherited);
    limit = limit_on(group, *bytes, file("memory.usage_in_bytes").value_or(0),
                     stat("total_active_file") + stat("total_inactive_file"));
    limit->times_reached =
        file("memory.failcnt").value_or(0) + file("memory.memsw.failcnt").value_or(0);
  }
  return limit;
}

// Uses the innermost cgroup's count, to exclude kills in other jobs on this host.
std::optional<std::uint64_t> count_oom_kills(const std::filesystem::path& root) {
  std::optional<std::uint64_t> kills = read_kernel_figure(root / "proc/vmstat", "oom_kill");
  for (const Cgroup& group : cgroups_of("memory", root)) {
    for (const char* file : {"memory.events", "memory.oom_control"}) {
      if (const auto count = read_kernel_figure(group.folder / file, "oom_kill")) kills = count;
    }
  }
  return kills;
}

}  // namespace

std::vector<MemoryLimit> memory_limits(const std::filesystem::path& root) {
  std::vector<MemoryLimit> limits;
  const auto total = read_kernel_figure(root / "proc/meminfo", "MemTotal:");
  const auto available = read_kernel_figure(root / "proc/meminfo", "MemAvailable:");
  if (total && available) {
    limits.push_back({"the host's " + std::to_string(*total * 1024 / 1'000'000) + " MB",
                      *total * 1024, *available * 1024});
  }
  for (const Cgroup& group : cgroups_of("memory", root)) {
    std::optional<MemoryLimit> limit = read_memory_limit(group);
    if (limit && (!total || limit->bytes < *total * 1024)) limits.push_back(std::move(*limit));
  }
  return limits;
}

OomWatch::OomWatch(std::filesystem::path root)
    : root_(std::move(root)), kills_(count_oom_kills(root_)), limits_(memory_limits(root_)) {}

// The innermost limit decides, since cgroups v2 also counts an event in all ancestor groups.
std::optional<std::string> OomWatch::cause_of_kill() const {
  if (count_oom_kills(root_) == kills_) return std::nullopt;
  std::string cause = "the host ran out of memory";
  for (const MemoryLimit& limit : memory_limits(root_)) {
    const auto before = std::ranges::find(limits_, limit.name, &MemoryLimit::name);
    if (limit.times_reached > (before == limits_.end() ? 0 : before->times_reached)) {
      cause = limit.name + " was reached";
    }
  }
  return cause;
}

}  // namespace understudy::engine
