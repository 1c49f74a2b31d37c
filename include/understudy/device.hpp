// For a job that has CUDA code of its own. A job of `UNDERSTUDY_KERNEL`s alone needs none of this.
#pragma once

#include "understudy/detail/device.hpp"
#include "understudy/errors.hpp"

namespace understudy {

/// Whether this hook's kernels run on a GPU, and its views point there. Only in a superstep.
inline bool on_device() { return detail::current_device != nullptr; }

#ifdef __CUDACC__
/// The stream on which to launch, or to run a library, while `on_device()`. Work on it is in order
/// with the job's other kernels, and its errors are found by the end of the superstep.
///
///     scale<<<blocks, threads, 0, understudy::cuda_stream()>>>(x.write(), 2.0);
inline cudaStream_t cuda_stream() {
  if (!on_device()) throw FatalError("cuda_stream() works only in a superstep on a GPU");
  return static_cast<cudaStream_t>(detail::current_device->stream());
}
#endif

}  // namespace understudy
