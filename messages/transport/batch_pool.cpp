#include "messages/transport/batch_pool.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <new>
#include <system_error>
#include <vector>

#include "base/files/descriptor.hpp"

namespace understudy::engine {
namespace {

// Up to this size a batch comes from the heap and travels inside its envelope.
constexpr std::size_t kSmallBatchBytes = std::size_t{8} << 10U;
// Segments double in size, so that a large mailbox needs few descriptors.
constexpr std::size_t kFirstSegmentBytes = std::size_t{16} << 20U;
constexpr std::size_t kLargestSegmentBytes = std::size_t{1} << 30U;
// Before a pool grows, it releases free slots of other sizes, as far as they exceed this total.
constexpr std::size_t kMostIdleBytes = std::size_t{16} << 20U;

std::uint64_t inode_of(int fd) {
  struct stat status {};
  return ::fstat(fd, &status) == 0 ? status.st_ino : 0;
}

struct Segment {
  explicit Segment(std::size_t size) : mapping(size) {
    ::madvise(mapping.bytes().data(), size, MADV_HUGEPAGE);
  }
  explicit Segment(Descriptor shared)
      : file(std::move(shared)),
        inode(inode_of(file.get())),
        mapping(file, Mapping::Access::kSharedWrite) {}

  Descriptor file;
  std::uint64_t inode = 0;
  Mapping mapping;
};

std::unique_ptr<Segment> make_segment(BatchPool::Kind kind, std::size_t size) {
  try {
    if (kind == BatchPool::Kind::kPrivate) return std::make_unique<Segment>(size);
    return std::make_unique<Segment>(memory_file("understudy-batches", size));
  } catch (const std::system_error&) {
    if (kind == BatchPool::Kind::kPrivate) throw std::bad_alloc();
    return make_segment(BatchPool::Kind::kPrivate, size);
  }
}

struct Slot {
  const Segment* segment;
  std::size_t offset;
};

using SlotsByCapacity = std::map<std::size_t, std::vector<Slot>>;

std::optional<Slot> take_from(std::vector<Slot>& slots) {
  if (slots.empty()) return std::nullopt;
  const Slot slot = slots.back();
  slots.pop_back();
  return slot;
}

// Keeps any page that the slot shares with another slot.
void release_pages(Slot slot, std::size_t capacity) {
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  const std::size_t first = (slot.offset + page - 1) / page * page;
  const std::size_t end = (slot.offset + capacity) / page * page;
  if (first >= end) return;
  ::madvise(slot.segment->mapping.bytes().data() + first, end - first,
            slot.segment->file ? MADV_REMOVE : MADV_DONTNEED);
}

}  // namespace

struct BatchPool::FreeLists {
  explicit FreeLists(Kind pool_kind) : kind(pool_kind) {}

  Slot take(std::size_t capacity) {
    const std::scoped_lock lock(mutex);
    if (!retired) {
      if (const std::optional<Slot> slot = take_from(free[capacity])) return *slot;
      release_idle(capacity);
      if (const std::optional<Slot> slot = take_from(released[capacity])) return *slot;
    }
    const std::size_t size = segments.empty() ? 0 : segments.back()->mapping.bytes().size();
    if (used + capacity > size) {
      segments.push_back(
          make_segment(kind, std::clamp(2 * size, kFirstSegmentBytes, kLargestSegmentBytes)));
      used = 0;
    }
    return {segments.back().get(), std::exchange(used, used + capacity)};
  }

  // Otherwise a job whose batches change in size would keep the peak of every size.
  void release_idle(std::size_t wanted) {
    std::size_t idle = 0;
    for (const auto& [capacity, slots] : free) idle += capacity * slots.size();
    const std::size_t kept = std::max(kMostIdleBytes, idle - std::min(idle, wanted));
    for (auto& [capacity, slots] : free) {
      for (; idle > kept && !slots.empty(); idle -= capacity) {
        release_pages(released[capacity].emplace_back(take_from(slots).value()), capacity);
      }
    }
  }

  const Kind kind;
  std::mutex mutex;
  std::vector<std::unique_ptr<Segment>> segments;
  std::size_t used = 0;      ///< Of the last segment.
  SlotsByCapacity free;      ///< Each capacity is a power of two.
  SlotsByCapacity released;  ///< Free too, and without pages.
  bool retired = false;
};

struct BatchPool::Return {
  void operator()(std::byte* /*bytes*/) const {
    const std::scoped_lock lock(free_lists->mutex);
    free_lists->free[capacity].push_back(slot);
  }

  std::shared_ptr<FreeLists> free_lists;
  Slot slot;
  std::size_t capacity;
};

BatchPool::BatchPool(Kind kind) : free_lists_(std::make_shared<FreeLists>(kind)) {}

Payload BatchPool::allocate(std::size_t size) {
  if (size <= kSmallBatchBytes) return Payload::allocate(size);
  const std::size_t capacity = std::bit_ceil(size);
  const Slot slot = free_lists_->take(capacity);
  Payload payload(
      {slot.segment->mapping.bytes().data() + slot.offset, Return{free_lists_, slot, capacity}},
      capacity);
  payload.shorten(size);
  return payload;
}

void BatchPool::retire() {
  const std::scoped_lock lock(free_lists_->mutex);
  free_lists_->retired = true;
}

std::optional<SharedLocation> BatchPool::locate(const Payload& payload) {
  const auto* owner = payload.deleter<Return>();
  if (owner == nullptr || !owner->slot.segment->file) return std::nullopt;
  const Segment& segment = *owner->slot.segment;
  return SharedLocation{::getpid(), segment.file.get(), segment.inode, owner->slot.offset,
                        payload.size()};
}

bool is_own_live_segment(const SharedLocation& location) {
  return inode_of(location.fd) == location.inode;
}

}  // namespace understudy::engine
