#include "kernels/cuda/status.hpp"

#include <algorithm>
#include <array>

#include "kernels/device.hpp"

namespace understudy::engine::cuda {
namespace {

// By number, since older toolkits lack some of the names.

// After these, every call in the process fails alike.
constexpr std::array kRuinous{214, 220, 226, 700, 702, 710, 714, 715,
                              716, 717, 718, 719, 721, 810, 911};

// Another process has the device to itself, or the system or its MPS server is not ready.
constexpr std::array kBusy{46, 802, 807, 808, 809};

// A wrong value, launch shape, function or handle, or a launch that needs too many registers.
constexpr std::array kWrongCall{1, 9, 98, 400, 701};

template <class Numbers>
bool among(const Numbers& numbers, cudaError_t status) {
  return std::ranges::find(numbers, static_cast<int>(status)) != numbers.end();
}

}  // namespace

std::string describe(cudaError_t status) {
  return std::string(cudaGetErrorString(status)) + " (" + cudaGetErrorName(status) + ")";
}

void check(cudaError_t status, int ordinal) {
  using Kind = DeviceError::Kind;
  if (status == cudaSuccess) return;
  // Or the next check of a launch would report it again.
  static_cast<void>(cudaGetLastError());
  const std::string gpu = "GPU " + std::to_string(ordinal);
  const std::string cause = describe(status);
  if (among(kWrongCall, status)) throw FatalError(gpu + " refused a call: " + cause);
  if (among(kBusy, status)) throw DeviceError(Kind::kBusy, gpu + " is busy: " + cause);
  if (status == cudaErrorMemoryAllocation) {
    throw DeviceError(Kind::kFull, gpu + " has too little memory");
  }
  throw DeviceError(Kind::kBroken,
                    gpu + (among(kRuinous, status) ? " lost its context: " : " failed: ") + cause);
}

}  // namespace understudy::engine::cuda
