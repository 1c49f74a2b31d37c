// Measures the total memory of a process and all its descendants.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>

namespace understudy::benchmarks {

/// It counts each process's private memory, in RAM or swapped, and each memory file (`memfd`) that
/// any of them holds open, once and in full. Mapped files, such as the input and the program, and
/// the page cache are left out, also where they lie on a tmpfs.
class ProcessTreeMemory {
 public:
  explicit ProcessTreeMemory(pid_t root) : in_tree_{{root, true}} {}

  /// At this moment. It reads only counters, so the processes are not held up.
  std::uint64_t bytes();

 private:
  bool in_tree(pid_t process);

  std::map<pid_t, bool> in_tree_;  ///< For every process that was alive at the last sample.
};

}  // namespace understudy::benchmarks
