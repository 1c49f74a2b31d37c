#include "base/checksum.hpp"

#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

namespace understudy::engine {
namespace {

// xxHash's AVX code leaves the upper halves of the vector registers in use. Every SSE instruction
// on this thread would then wait for its register's last value, which slows a job's loops fourfold.
void clear_upper_halves() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper" ::: "memory");
#endif
}

}  // namespace

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed) {
  const std::uint64_t hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
  clear_upper_halves();
  return hash;
}

Fingerprint fingerprint(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  clear_upper_halves();
  return {hash.low64, hash.high64};
}

}  // namespace understudy::engine
