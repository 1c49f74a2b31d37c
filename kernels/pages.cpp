#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

#include "understudy/detail/array.hpp"

namespace understudy::detail {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

// Faulting in this much as small pages takes longer than clearing one huge page.
constexpr std::size_t kLeastMappedBytes = std::size_t{512} << 10;

std::size_t whole_huge_pages(std::size_t bytes) {
  return (bytes + kHugePageBytes - 1) / kHugePageBytes * kHugePageBytes;
}

// A short tail lies in small pages, since a huge one would be mostly empty.
std::size_t bytes_to_map(std::size_t bytes) {
  constexpr std::size_t kLargestSmallPage = std::size_t{64} << 10;
  const bool short_tail = bytes > kHugePageBytes && bytes % kHugePageBytes < kHugePageBytes / 2;
  return short_tail ? chunk_count(bytes, kLargestSmallPage) * kLargestSmallPage
                    : whole_huge_pages(bytes);
}

void* map_huge_pages(std::size_t bytes) {
  void* mapping = ::mmap(nullptr, bytes + kHugePageBytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<std::uintptr_t>(mapping);
  const std::size_t lead = whole_huge_pages(address) - address;
  std::byte* aligned = static_cast<std::byte*>(mapping) + lead;
  if (lead != 0) ::munmap(mapping, lead);
  ::munmap(aligned + bytes, kHugePageBytes - lead);
  ::madvise(aligned, bytes, MADV_HUGEPAGE);
  return aligned;
}

}  // namespace

Pages::Pages(std::size_t bytes) {
  if (bytes >= kLeastMappedBytes) {
    mapped_bytes_ = bytes_to_map(bytes);
    data_ = map_huge_pages(mapped_bytes_);
  } else if (bytes != 0) {
    data_ = std::aligned_alloc(kAlignment, chunk_count(bytes, kAlignment) * kAlignment);
    if (data_ == nullptr) throw std::bad_alloc();
    std::memset(data_, 0, bytes);
  }
}

Pages::~Pages() {
  if (mapped_bytes_ != 0) {
    ::munmap(data_, mapped_bytes_);
  } else {
    std::free(data_);
  }
}

void Pages::release_after(std::size_t bytes) {
  const std::size_t kept = whole_huge_pages(bytes != 0 ? bytes : 1);
  if (kept >= mapped_bytes_) return;
  ::munmap(static_cast<std::byte*>(data_) + kept, mapped_bytes_ - kept);
  mapped_bytes_ = kept;
}

}  // namespace understudy::detail
