#include "actors/job/batch_pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <list>
#include <map>
#include <system_error>
#include <utility>
#include <vector>

#include "actors/protocol/record.hpp"
#include "base/files/descriptor.hpp"

namespace understudy::engine {
namespace {

// Up to this size, batches share a block, which is freed with the last of them.
constexpr std::size_t kCutBatchBytes = 2048;
// Up to this size a batch comes from the heap. A larger one takes whole pages of any size.
constexpr std::size_t kHeapBatchBytes = std::size_t{32} << 10U;
constexpr std::size_t kArenaBytes = std::size_t{16} << 20U;
// Before a pool grows, it releases free slots of other sizes, as far as they exceed this total.
constexpr std::size_t kMostIdleBytes = std::size_t{16} << 20U;

/// Each capacity is a power of two.
using SlotsByCapacity = std::map<std::size_t, std::vector<std::byte*>>;

std::byte* take_from(std::vector<std::byte*>& slots) {
  if (slots.empty()) return nullptr;
  std::byte* slot = slots.back();
  slots.pop_back();
  return slot;
}

}  // namespace

struct BatchPool::FreeLists {
  std::byte* take(std::size_t capacity) try {
    if (std::byte* slot = take_from(free[capacity])) return slot;
    release_idle(capacity, kMostIdleBytes);
    if (std::byte* slot = take_from(released[capacity])) return slot;
    if (arenas.empty() || used + capacity > kArenaBytes) {
      ::madvise(arenas.emplace_back(kArenaBytes).bytes().data(), kArenaBytes, MADV_HUGEPAGE);
      used = 0;
    }
    return arenas.back().bytes().data() + std::exchange(used, used + capacity);
  } catch (const std::system_error&) {
    throw std::bad_alloc();
  }

  // Otherwise a job whose batches change in size would keep the peak of every size.
  void release_idle(std::size_t wanted, std::size_t least_kept) {
    std::size_t idle = 0;
    for (const auto& [capacity, slots] : free) idle += capacity * slots.size();
    const std::size_t kept = std::max(least_kept, idle - std::min(idle, wanted));
    for (auto& [capacity, slots] : free) {
      for (; idle > kept && !slots.empty(); idle -= capacity) {
        ::madvise(released[capacity].emplace_back(take_from(slots)), capacity, MADV_DONTNEED);
      }
    }
  }

  std::list<Mapping> arenas;
  std::size_t used = 0;  ///< Of the last arena.
  SlotsByCapacity free;
  SlotsByCapacity released;  ///< Free too, and without pages.
};

BatchPool::BatchPool() : free_lists_(std::make_shared<FreeLists>()) {}

void BatchPool::release_idle() { free_lists_->release_idle(SIZE_MAX, 0); }

Payload BatchPool::allocate(std::size_t size) {
  if (size <= kCutBatchBytes) {
    const std::size_t taken = round_up(size, kCacheLine);
    if (unused_.size() < taken) unused_ = Payload::allocate(kHeapBatchBytes);
    return std::exchange(unused_, unused_.part(taken, unused_.size() - taken)).part(0, size);
  }
  if (size <= kHeapBatchBytes) return Payload::allocate(size);
  const std::size_t capacity = std::bit_ceil(size);
  const auto give_back = [lists = free_lists_, capacity](std::byte* slot) {
    lists->free[capacity].push_back(slot);
  };
  return {{free_lists_->take(capacity), give_back}, size};
}

}  // namespace understudy::engine
