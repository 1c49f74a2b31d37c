// Comes first in every file that is compiled for the emulated GPU, and does there what nvcc's
// launches and Thrust's CUDA system do for a real one.
#pragma once

#define UNDERSTUDY_DEVICE_CODE 1
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP

#include <cuda_runtime_api.h>
#include <thrust/system/cpp/execution_policy.h>

#include <array>
#include <cstring>
#include <span>

#include "understudy/detail/launch.hpp"
#include "understudy/detail/padding.hpp"

namespace understudy::emulator {

/// While it lives, the current stream's earlier work is done and device memory can be reached.
class Running {
 public:
  /// Throws FatalError if the kernel holds a pointer to the host's memory.
  template <class Kernel>
  explicit Running(const Kernel& kernel) {
    alignas(Kernel) std::array<std::byte, sizeof kernel> bytes{};
    std::memcpy(bytes.data(), &kernel, sizeof kernel);
    detail::clear_padding(*reinterpret_cast<Kernel*>(bytes.data()));
    begin(bytes);
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running();

 private:
  static void begin(std::span<const std::byte> kernel);
};

}  // namespace understudy::emulator

namespace understudy::detail {

// Odd indices go down and then even ones up, so that a kernel that counts on an order is found out.
template <class Kernel>
void launch(std::size_t count, const Kernel& kernel) {
  const emulator::Running running(kernel);
  for (std::size_t half = count / 2; half > 0; --half) kernel(2 * half - 1);
  for (std::size_t index = 0; index < count; index += 2) kernel(index);
}

template <class Call>
auto with_thrust(const Call& call) {
  const emulator::Running running(call);
  cudaGetLastError();  // As Thrust does, without a look at it.
  return call(thrust::cpp::par);
}

}  // namespace understudy::detail
