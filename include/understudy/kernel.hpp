// Kernels: the loops of a job, written as lambdas and run on all of the process's threads.
#pragma once

#include <cmath>  // Its functions are the ones that a kernel may call.
#include <cstddef>
#include <type_traits>
#include <vector>

#include "understudy/detail/parallel.hpp"

#ifdef __CUDACC__
#define UNDERSTUDY_HOST_DEVICE __host__ __device__
#else
/// Marks a function that kernels may call.
#define UNDERSTUDY_HOST_DEVICE
#endif

/// Opens a kernel: `UNDERSTUDY_KERNEL(Vertex v) { twice[v] = 2 * once[v]; }`.
///
/// A kernel gets a copy of each local variable that it names, and reaches arrays through views. It
/// must not name a member of the job, which would capture `this`: copy the member to a local first.
/// Its calls run at once and in any order, so each writes only to its own element.
#define UNDERSTUDY_KERNEL [=] UNDERSTUDY_HOST_DEVICE

namespace understudy {

/// An array as a kernel sees it: `View<const T>` to read, `View<T>` to write as well. It owns
/// nothing, and is valid until the hook that took it returns.
template <class T>
class View {
 public:
  View(T* data, std::size_t size) : data_(data), size_(size) {}

  UNDERSTUDY_HOST_DEVICE T& operator[](std::size_t index) const { return data_[index]; }
  UNDERSTUDY_HOST_DEVICE std::size_t size() const { return size_; }

 private:
  T* data_;
  std::size_t size_;
};

namespace detail {

// These two fix the order of every sum, and so its last bits.
inline constexpr std::size_t kKernelChunk = 8192;
inline constexpr std::size_t kSumLanes = 4;

#ifdef __CUDACC__
template <class Index, class Kernel>
__global__ void device_entry(Index count, Kernel kernel) {
  const Index index = static_cast<Index>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index < count) kernel(index);
}
#endif

// Under nvcc, makes a kernel that could not run on a device fail to compile.
template <class Index, class Kernel>
void compile_for_device() {
#ifdef __CUDACC__
  static_cast<void>(&device_entry<Index, Kernel>);
#endif
}

// The kernel comes by value, so that the compiler knows that no store changes its captures.
template <class Total, class Index, class Kernel>
Total sum_chunk(std::size_t begin, std::size_t end, const Kernel kernel) {
  Total lanes[kSumLanes] = {};
  for (; end - begin >= kSumLanes; begin += kSumLanes) {
    for (std::size_t lane = 0; lane < kSumLanes; ++lane) {
      lanes[lane] += kernel(static_cast<Index>(begin + lane));
    }
  }
  Total total = 0;
  for (const Total lane : lanes) total += lane;
  for (; begin < end; ++begin) total += kernel(static_cast<Index>(begin));
  return total;
}

}  // namespace detail

/// Calls `kernel(index)` for each index from 0 to `count - 1`.
template <class Index, class Kernel>
void for_each_index(Index count, const Kernel& kernel) {
  detail::compile_for_device<Index, Kernel>();
  detail::parallel_chunks(count, detail::kKernelChunk, [&](std::size_t begin, std::size_t end) {
    const Kernel own = kernel;
    for (std::size_t index = begin; index < end; ++index) own(static_cast<Index>(index));
  });
}

/// Does the same, and adds up what the calls return. The order of the additions depends on `count`
/// alone, so the sum has the same bits with any number of threads and on any processor.
template <class Index, class Kernel>
auto sum_over_indices(Index count, const Kernel& kernel) {
  using Total = decltype(+kernel(count));
  static_assert(std::is_arithmetic_v<Total>, "the kernel of a sum returns a number");
  detail::compile_for_device<Index, Kernel>();
  std::vector<Total> parts(detail::chunk_count(count, detail::kKernelChunk));
  detail::parallel_chunks(count, detail::kKernelChunk, [&](std::size_t begin, std::size_t end) {
    parts[begin / detail::kKernelChunk] = detail::sum_chunk<Total, Index>(begin, end, kernel);
  });
  Total total = 0;
  for (const Total part : parts) total += part;
  return total;
}

}  // namespace understudy
