#include "actors/runtime/host_log.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>

#include "actors/protocol/log_segments.hpp"
#include "base/files/file_system.hpp"
#include "base/process/memory_limits.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

// MADV_COLLAPSE, of Linux 6.1. Unlike MADV_HUGEPAGE, it applies to shared memory by default.
constexpr int kCollapse = 25;

std::size_t table_bytes(std::uint32_t workers, std::size_t slots) {
  return round_up(
      sizeof(LogCounters) + slots * sizeof(Slot) +
          workers * (sizeof(LogHead) + sizeof(Pins) + 2 * sizeof(PostedHead) + sizeof(Doorbell)),
      HostLog::kSegmentBytes);
}

std::size_t file_bytes(std::uint32_t workers, std::size_t slots) {
  return table_bytes(workers, slots) + slots * HostLog::kSegmentBytes;
}

std::size_t slots_within(std::uint32_t workers, std::size_t bytes) {
  std::size_t slots = bytes / (HostLog::kSegmentBytes + sizeof(Slot));
  while (slots > 0 && file_bytes(workers, slots) > bytes) --slots;
  return slots;
}

// A slot stays with its worker, and a segment may be nearly empty, so slots must outnumber what
// the host's memory could fill.
std::size_t ample_slots(std::uint32_t workers) {
  const auto memory = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  return 4 * memory / HostLog::kSegmentBytes + std::size_t{16} * workers;
}

template <class T>
std::span<T> take_table(std::byte*& next, std::size_t count) {
  return {reinterpret_cast<T*>(std::exchange(next, next + count * sizeof(T))), count};
}

}  // namespace

HostLog::HostLog(std::uint32_t workers, Reach reach) {
  std::size_t slot_count = ample_slots(workers);
  if (reach == Reach::kOtherProcesses) {
    // The kernel applies this limit to shared memory too.
    rlimit limit{};
    ::getrlimit(RLIMIT_FSIZE, &limit);
    const std::size_t bytes = std::min<rlim_t>(limit.rlim_cur, file_bytes(workers, slot_count));
    slot_count = slots_within(workers, bytes);
    if (slot_count < workers) refuse_more();
    file_ = memory_file("understudy-logs", bytes);
  }
  lay_out(workers, slot_count);
}

HostLog::HostLog(std::uint32_t workers, Descriptor file) : file_(std::move(file)) {
  struct stat status {};
  if (::fstat(file_.get(), &status) != 0) throw_errno("cannot read the size of shared memory");
  lay_out(workers, slots_within(workers, static_cast<std::size_t>(status.st_size)));
}

void HostLog::lay_out(std::uint32_t workers, std::size_t slot_count) {
  const std::size_t bytes = table_bytes(workers, slot_count);
  std::byte* next =
      (file_ ? tables_.emplace(file_, 0, bytes) : tables_.emplace(bytes)).bytes().data();
  segment_bytes = kSegmentBytes;
  counters = take_table<LogCounters>(next, 1).data();
  heads = take_table<LogHead>(next, workers);
  pins = take_table<Pins>(next, workers);
  posted_heads = take_table<std::array<PostedHead, 2>>(next, workers);
  doorbells_ = take_table<Doorbell>(next, workers);
  slots = take_table<Slot>(next, slot_count);
  addresses_.emplace(slot_count * sizeof(std::byte*));
}

std::byte* HostLog::segment(std::uint32_t slot) {
  const std::atomic_ref address(reinterpret_cast<std::byte**>(addresses_->bytes().data())[slot]);
  if (std::byte* mapped = address) return mapped;
  const std::scoped_lock lock(mutex_);
  if (std::byte* mapped = address) return mapped;
  try {
    const std::size_t offset = tables_->bytes().size() + slot * kSegmentBytes;
    const Mapping& mapping = file_ ? mappings_.emplace_back(file_, offset, kSegmentBytes)
                                   : mappings_.emplace_back(kSegmentBytes);
    return address = mapping.bytes().data();
  } catch (const std::system_error&) {
    throw std::bad_alloc();
  }
}

// A huge page takes a third of the time of its small pages to fault in. It needs one page to grow
// from. If there is none to be had, small pages serve.
void HostLog::expect_full(std::uint32_t slot) {
  if (const std::scoped_lock lock(mutex_); !huge_.insert(slot).second) return;
  *segment(slot) = std::byte{0};
  ::madvise(segment(slot), kSegmentBytes, kCollapse);
}

void HostLog::release(std::uint32_t slot) {
  ::madvise(segment(slot), kSegmentBytes, file_ ? MADV_REMOVE : MADV_DONTNEED);
  const std::scoped_lock lock(mutex_);
  huge_.erase(slot);
}

void HostLog::refuse_more() const {
  rlimit limit{};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  if (limit.rlim_cur == RLIM_INFINITY) throw std::bad_alloc();
  throw FatalError(
      fmt::format("the workers' shared memory does not fit in the file size limit of {} MB "
                  "(ulimit -f). Raise the limit, or use --processes 0",
                  limit.rlim_cur / 1'000'000));
}

std::uint64_t HostLog::budget_bytes() const {
  constexpr std::uint64_t kShareOfMemory = 8;
  std::uint64_t bytes = slots.size() * kSegmentBytes / 4;
  for (const MemoryLimit& limit : memory_limits()) {
    bytes = std::min(bytes, limit.bytes / kShareOfMemory);
  }
  return bytes;
}

void HostLog::save_to(SegmentStore& store) {
  for (std::uint32_t slot = 0; slot < used_slots().size(); ++slot) {
    if (const std::optional<Spill> spill = spill_of(*this, slot)) {
      best_effort([&] { store.write(spill->name, spill->bytes); });
    }
  }
}

}  // namespace understudy::engine
