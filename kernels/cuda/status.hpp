// What a status of the CUDA runtime means for a worker.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

namespace understudy::engine::cuda {

/// Its name and its description.
std::string describe(cudaError_t status);

/// Throws the DeviceError or FatalError that `status` stands for, unless it is success.
void check(cudaError_t status, int ordinal);

}  // namespace understudy::engine::cuda
