// One stream on the emulated GPU, without a run around it.
#include "kernels/cuda/stream.hpp"

#include <cuda_runtime_api.h>

#include <boost/test/unit_test.hpp>

#include "kernels/device_kernels.hpp"

namespace understudy::testing {
namespace {

struct OpenStream {
  std::shared_ptr<engine::Gpu> gpu = engine::cuda::open_stream(0);
  engine::DeviceScope scope{gpu.get()};
};

BOOST_FIXTURE_TEST_SUITE(cuda_stream, OpenStream)

BOOST_AUTO_TEST_CASE(memory_that_was_just_freed_can_be_had_again) {
  std::size_t free = 0;
  std::size_t total = 0;
  gpu->check(cudaMemGetInfo(&free, &total));
  gpu->release(gpu->allocate(free / 3 * 2));
  BOOST_CHECK_NO_THROW(gpu->release(gpu->allocate(free / 4 * 3)));
  BOOST_CHECK_THROW(gpu->allocate(total + 1), engine::DeviceError);
}

BOOST_AUTO_TEST_CASE(the_error_of_a_call_of_the_jobs_own_is_not_lost) {
  const auto marks = detail::DeviceArray<std::uint32_t>::zeros(1);
  const auto fail = [stream = static_cast<cudaStream_t>(gpu->stream())] {
    void* memory = nullptr;
    cudaMallocFromPoolAsync(&memory, SIZE_MAX, nullptr, stream);
  };
  fail();
  BOOST_CHECK_THROW(gpu->kernels().count_marks(marks.read()), engine::DeviceError);
  fail();
  BOOST_CHECK_THROW(gpu->allocate(1), engine::DeviceError);
  BOOST_TEST(gpu->kernels().count_marks(marks.read()) == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
