// Finding the GPUs, and why one cannot be used.
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/status.hpp"
#include "kernels/cuda/stream.hpp"

namespace understudy::engine::cuda {
namespace {

// See cmake/Devices.cmake: there is code for sm_80 and sm_90, and PTX for all that is newer.
constexpr int kOldestMajor = 8;

constexpr std::size_t kLeastFreeBytes = 256'000'000;

constexpr const char* kFreeIt = "stop the other processes on it, which nvidia-smi lists";

std::string release_of(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

// 0 if there is none.
int driver_version(cudaError_t status) {
  cudaGetLastError();
  int driver = 0;
  cudaDriverGetVersion(&driver);
  return status == cudaErrorStubLibrary ? 0 : driver;
}

Obstacle why_none(cudaError_t status, int driver) {
  const std::string wanted = "for CUDA " + release_of(CUDART_VERSION);
  if (driver == 0) {
    return {"no NVIDIA driver is installed",
            "install one " + wanted + "; a container must also be given the GPUs"};
  }
  if (status == cudaErrorInsufficientDriver) {
    return {"the NVIDIA driver is too old: it is for CUDA " + release_of(driver),
            "install one " + wanted + ", or build with an older toolkit"};
  }
  if (status == cudaSuccess || status == cudaErrorNoDevice) {
    return {"the NVIDIA driver shows no GPU", "check CUDA_VISIBLE_DEVICES and nvidia-smi"};
  }
  return {"CUDA does not start: " + describe(status), "check the driver with nvidia-smi"};
}

Obstacle try_out(int ordinal) {
  const std::shared_ptr<Gpu> gpu = open_stream(ordinal);
  const DeviceScope scope(gpu.get());
  gpu->kernels().count_marks(DeviceArray<std::uint32_t>::zeros(1).read());
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), ordinal);
  if (free >= kLeastFreeBytes) return {};
  return {"too little memory: " + std::to_string(free / 1'000'000) + " MB are free", kFreeIt};
}

int attribute_of(int ordinal, cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, ordinal), ordinal);
  return value;
}

FoundDevice examine(int ordinal, bool tries) {
  FoundDevice found{.ordinal = ordinal};
  try {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal), ordinal);
    found.model = properties.name;
    found.architecture = "sm_" + std::to_string(10 * properties.major + properties.minor);
    found.memory_bytes = properties.totalGlobalMem;
    if (properties.major < kOldestMajor) {
      found.obstacle = {"there is no kernel for its architecture, " + found.architecture,
                        "use a GPU of sm_80 or later"};
    } else if (attribute_of(ordinal, cudaDevAttrComputeMode) == cudaComputeModeProhibited) {
      found.obstacle = {"computing on it is prohibited", "allow it with nvidia-smi -c DEFAULT"};
    } else if (attribute_of(ordinal, cudaDevAttrMemoryPoolsSupported) == 0) {
      found.obstacle = {"its driver offers no memory pools",
                        "use a whole GPU, or turn on unified memory for a virtual one"};
    } else if (tries) {
      found.obstacle = try_out(ordinal);
    }
  } catch (const DeviceError& error) {
    const bool broken = error.kind == DeviceError::Kind::kBroken;
    found.obstacle = {error.what(), broken ? "check it with nvidia-smi" : kFreeIt};
  }
  return found;
}

class Backend final : public detail::DeviceBackend {
 public:
  Survey survey(bool tries) const override {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess || count == 0) {
      const int driver = driver_version(status);
      return {.obstacle = why_none(status, driver), .has_driver = driver != 0};
    }
    Survey survey{.has_driver = true};
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      survey.devices.push_back(examine(ordinal, tries));
    }
    return survey;
  }

  std::shared_ptr<Gpu> open(int ordinal) const override { return open_stream(ordinal); }
};

}  // namespace
}  // namespace understudy::engine::cuda

const understudy::detail::DeviceBackend& understudy::detail::linked_backend() {
  static constexpr engine::cuda::Backend kBackend;
  return kBackend;
}
