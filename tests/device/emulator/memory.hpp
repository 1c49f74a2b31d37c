// The memory of the emulated GPUs, which the host cannot touch.
#pragma once

#include <cstddef>
#include <map>

namespace understudy::emulator {

/// Ends the process, as a fault in the code under test.
[[noreturn]] void misuse(const char* what);

class Memory {
 public:
  static constexpr std::size_t kBytes = std::size_t{1} << 30U;

  Memory();

  /// Full of garbage. Null if there is no room within `limit` bytes.
  void* allocate(std::size_t bytes, std::size_t limit);
  void release(void* memory);

  std::size_t used_bytes() const { return used_bytes_; }
  bool holds(const void* address) const;
  /// Whether one allocation has all of these bytes.
  bool has_allocated(const void* first, std::size_t bytes) const;

  /// Outside these two, any access is a segmentation fault. They nest.
  void unlock();
  void lock();

 private:
  std::byte* base_;
  std::map<std::byte*, std::size_t, std::less<>> allocations_;
  std::size_t used_bytes_ = 0;
  int unlocks_ = 0;
};

}  // namespace understudy::emulator
