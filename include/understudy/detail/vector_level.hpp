// Compiles a loop for several instruction sets, and runs it with the widest that the processor has.
// The bits are the same with each, because the compiler may neither reorder nor fuse operations.
#pragma once

#include <cstdint>

#include "understudy/detail/device.hpp"

namespace understudy::detail {

enum class VectorLevel : std::uint8_t { kBaseline, kAvx2, kAvx512 };

/// The processor's. A test may lower it while no kernel runs.
extern VectorLevel vector_level;

// With -ffast-math the order of a sum would follow the width of the vectors.
#if defined(__x86_64__) && !defined(UNDERSTUDY_DEVICE_CODE) && !defined(__ASSOCIATIVE_MATH__) && \
    !defined(__FAST_MATH__)

// Only what is inlined into these gets their instructions.
template <class Loop>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] void run_with_avx2(const Loop& loop) {
  loop();
}

template <class Loop>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,bmi,bmi2,popcnt"), gnu::flatten]] void
run_with_avx512(const Loop& loop) {
  loop();
}

template <class Loop>
void run_vectorised(const Loop& loop) {
  if (vector_level == VectorLevel::kAvx512) return run_with_avx512(loop);
  vector_level == VectorLevel::kAvx2 ? run_with_avx2(loop) : loop();
}

#else

template <class Loop>
void run_vectorised(const Loop& loop) {
  loop();
}

#endif

}  // namespace understudy::detail
