// Launching work on the current device. Every device kernel of the API is a function of one index
// that shares nothing with its neighbours but `compare_and_swap`, so that it also runs on a host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "understudy/view.hpp"

namespace understudy::detail {

/// Calls `kernel(index)` on the device for each index below `count`, at once and in any order.
/// Neighbouring indices share a warp.
template <class Kernel>
void launch(std::size_t count, const Kernel& kernel);  // NOLINT(readability-redundant-declaration)

#ifdef __CUDACC__
inline constexpr unsigned kBlockThreads = 256;

template <class Kernel>
__global__ void __launch_bounds__(kBlockThreads) device_entry(std::size_t count, Kernel kernel) {
  const std::size_t index = std::size_t{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (index < count) kernel(index);
}

template <class Kernel>
void launch(std::size_t count, const Kernel& kernel) {
  if (count == 0) return;
  const std::size_t blocks = (count - 1) / kBlockThreads + 1;
  if (blocks > INT32_MAX) throw FatalError("a kernel on a GPU takes at most 549 billion indices");
  const auto stream = static_cast<cudaStream_t>(current_device->stream());
  device_entry<<<static_cast<unsigned>(blocks), kBlockThreads, 0, stream>>>(count, kernel);
  current_device->check_launch();
}
#endif

/// Stores `wanted` if `place` holds the bits of `expected`, and returns what it held. It is an
/// integer operation whatever `T` is, of 4 or 8 bytes.
template <class T>
UNDERSTUDY_HOST_DEVICE T compare_and_swap(T& place, T expected, T wanted) {
  using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  static_assert(sizeof(Word) == sizeof(T));
  Word before = 0;
  Word after = 0;
  Word found = 0;
  std::memcpy(&before, &expected, sizeof(T));
  std::memcpy(&after, &wanted, sizeof(T));
#ifdef __CUDA_ARCH__
  found = atomicCAS(reinterpret_cast<Word*>(&place), before, after);
#else
  std::memcpy(&found, &place, sizeof(T));
  if (found == before) std::memcpy(&place, &after, sizeof(T));
#endif
  std::memcpy(&expected, &found, sizeof(T));
  return expected;
}

/// The last index below `count` whose `key(index)` is at most `value`. Keys ascend from one that
/// is.
template <class Value, class Key>
UNDERSTUDY_HOST_DEVICE std::size_t last_at_most(std::size_t count, Value value, const Key& key) {
  std::size_t found = 0;
  while (count > 1) {
    const std::size_t half = count / 2;
    if (key(found + half) <= value) found += half;
    count -= half;
  }
  return found;
}

}  // namespace understudy::detail
