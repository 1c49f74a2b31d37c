#include "benchmarks/process_tree_memory.hpp"

#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "base/process/proc_files.hpp"

namespace understudy::benchmarks {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kBlockBytes = 512;
constexpr unsigned kForkedWithoutExec = 0x40;

fs::path folder_of(pid_t process) { return "/proc/" + std::to_string(process); }

// A process may end at any moment, and then has no entries.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code gone;
  for (fs::directory_iterator at(folder, gone); !gone && at != end(at); at.increment(gone)) {
    entries.push_back(at->path());
  }
  return entries;
}

struct ProcessStat {
  pid_t parent = 0;
  unsigned flags = 0;
};

std::optional<ProcessStat> read_process_stat(pid_t process) {
  std::string line;
  std::getline(std::ifstream(folder_of(process) / "stat"), line, '\0');
  // The program's name, in brackets, may hold any character.
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  ProcessStat info;
  std::string other;
  fields >> other >> info.parent >> other >> other >> other >> other >> info.flags;
  return fields ? std::optional(info) : std::nullopt;
}

std::uint64_t private_bytes(pid_t process) {
  // Between fork and exec, a child shows the pages of its parent.
  const std::optional<ProcessStat> info = read_process_stat(process);
  if (!info || (info->flags & kForkedWithoutExec) != 0) return 0;
  const fs::path status = folder_of(process) / "status";
  return 1024 * (engine::read_kernel_figure(status.c_str(), "RssAnon:").value_or(0) +
                 engine::read_kernel_figure(status.c_str(), "VmSwap:").value_or(0));
}

std::uint64_t memory_file_bytes(pid_t process, std::set<ino_t>& counted) {
  std::uint64_t bytes = 0;
  for (const fs::path& descriptor : entries_of(folder_of(process) / "fd")) {
    std::error_code closed;
    struct stat file {};
    if (read_symlink(descriptor, closed).native().starts_with("/memfd:") &&
        ::stat(descriptor.c_str(), &file) == 0 && counted.insert(file.st_ino).second) {
      bytes += file.st_blocks * kBlockBytes;
    }
  }
  return bytes;
}

}  // namespace

std::uint64_t ProcessTreeMemory::bytes() {
  std::map<pid_t, bool> alive;
  std::set<ino_t> counted;
  std::uint64_t total = 0;
  for (const fs::path& folder : entries_of("/proc")) {
    const auto process = static_cast<pid_t>(std::strtol(folder.filename().c_str(), nullptr, 10));
    if (process <= 0) continue;
    alive[process] = in_tree(process);
    if (alive[process]) total += private_bytes(process) + memory_file_bytes(process, counted);
  }
  in_tree_ = std::move(alive);
  return total;
}

// Few kernels list a process's children, so each new process is asked for its parent.
bool ProcessTreeMemory::in_tree(pid_t process) {
  const auto [entry, is_new] = in_tree_.emplace(process, false);
  if (is_new) {
    const std::optional<ProcessStat> info = read_process_stat(process);
    entry->second = info && in_tree(info->parent);
  }
  return entry->second;
}

}  // namespace understudy::benchmarks
