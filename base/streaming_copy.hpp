// A copy to memory that is in no cache, and that this core will not read soon.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace understudy::engine {

/// Ordinary stores would first read each line, and would evict the job's own data. `to` is aligned
/// to 16.
inline void streaming_copy(std::span<const std::byte> from, std::byte* to) {
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr std::size_t kLeastBytes = std::size_t{64} << 10U;
  if (from.size() >= kLeastBytes) {
    for (; done + sizeof(__m128i) <= from.size(); done += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from.data() + done)));
    }
    _mm_sfence();
  }
#endif
  if (done < from.size()) std::memcpy(to + done, from.data() + done, from.size() - done);
}

}  // namespace understudy::engine
