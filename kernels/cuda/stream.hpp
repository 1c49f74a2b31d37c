// One CUDA stream, with its pool of memory and its pinned buffers.
#pragma once

#include <memory>

#include "kernels/device.hpp"

namespace understudy::engine::cuda {

std::shared_ptr<Gpu> open_stream(int ordinal);

}  // namespace understudy::engine::cuda
