// Refuses an input that cannot fit in a host's memory, before time is spent on reading it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace understudy::engine {

struct HostShare {
  std::uint32_t workers_here = 1;  ///< On this host.
  std::uint32_t workers = 1;       ///< Of the run.
};

/// That of the worker whose job this thread runs.
HostShare& this_thread_share();

/// Of one worker, on average.
struct MemoryNeed {
  double least_bytes = 0;   ///< Loading cannot take less.
  double likely_bytes = 0;  ///< The whole run is unlikely to take more.
};

/// One worker's part of the least limit on this host's memory. `root` holds proc/ and sys/.
double most_bytes_of_worker(const std::filesystem::path& root = "/");

/// Throws InputError if the least need exceeds that. The message starts with `what`, and says how
/// many hosts would do.
void require_memory(const std::string& what, MemoryNeed need,
                    const std::filesystem::path& root = "/");

}  // namespace understudy::engine
