#include "tests/device/emulator/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace understudy::emulator {
namespace {

constexpr std::size_t kAlignment = 256;
constexpr std::byte kGarbage{0xa5};

// With at least `kAlignment` bytes after the end, in which an overrun shows.
std::size_t room_for(std::size_t bytes) { return (bytes / kAlignment + 2) * kAlignment; }

}  // namespace

void misuse(const char* what) {
  static_cast<void>(std::fprintf(stderr, "emulated GPU: %s\n", what));
  std::abort();
}

Memory::Memory()
    : base_(static_cast<std::byte*>(
          ::mmap(nullptr, kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  if (base_ == MAP_FAILED) misuse("there is no address space for its memory");
  // Then a change of protection has few pages to visit.
  ::madvise(base_, kBytes, MADV_HUGEPAGE);
}

void* Memory::allocate(std::size_t bytes, std::size_t limit) {
  if (bytes > limit || used_bytes_ > limit - bytes) return nullptr;
  std::byte* start = base_;
  for (const auto& [taken, size] : allocations_) {
    if (start + room_for(bytes) <= taken) break;
    start = taken + room_for(size);
  }
  if (room_for(bytes) > static_cast<std::size_t>(base_ + kBytes - start)) return nullptr;
  allocations_[start] = bytes;
  used_bytes_ += bytes;
  unlock();
  std::fill_n(start, room_for(bytes), kGarbage);
  lock();
  return start;
}

void Memory::release(void* memory) {
  const auto allocation = allocations_.extract(static_cast<std::byte*>(memory));
  if (!allocation) misuse("memory was freed that is not allocated");
  std::byte* start = allocation.key();
  const std::size_t bytes = allocation.mapped();
  used_bytes_ -= bytes;
  unlock();
  if (std::any_of(start + bytes, start + room_for(bytes), [](auto b) { return b != kGarbage; })) {
    misuse("a kernel wrote past the end of an array");
  }
  std::fill_n(start, bytes, kGarbage);
  lock();
}

bool Memory::holds(const void* address) const {
  return address >= base_ && address <= base_ + kBytes;
}

bool Memory::has_allocated(const void* first, std::size_t bytes) const {
  const auto* start = static_cast<const std::byte*>(first);
  auto found = allocations_.upper_bound(start);
  if (found == allocations_.begin()) return false;
  --found;
  return start + bytes <= found->first + found->second;
}

void Memory::unlock() {
  if (unlocks_++ == 0) ::mprotect(base_, kBytes, PROT_READ | PROT_WRITE);
}

void Memory::lock() {
  if (--unlocks_ == 0) ::mprotect(base_, kBytes, PROT_NONE);
}

}  // namespace understudy::emulator
