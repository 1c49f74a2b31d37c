// A job with a CUDA kernel of its own, beside one that runs anywhere. Each worker counts the last
// digits of its share of the squares.
//
//     own_kernel run --device cuda
#include "understudy/actor.hpp"
#include "understudy/device.hpp"
#include "understudy/main.hpp"

using Count = unsigned long long;

#ifdef __CUDACC__
// Each block counts in shared memory first. Atomics on integers give the same result in any order.
__global__ void count_digits(understudy::View<const int> digits, understudy::View<Count> counts) {
  __shared__ unsigned in_block[10];
  if (threadIdx.x < 10) in_block[threadIdx.x] = 0;
  __syncthreads();
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t at = blockIdx.x * blockDim.x + threadIdx.x; at < digits.size(); at += threads) {
    atomicAdd(&in_block[digits[at]], 1U);
  }
  __syncthreads();
  if (threadIdx.x < 10) atomicAdd(&counts[threadIdx.x], Count{in_block[threadIdx.x]});
}
#endif

struct Digits : understudy::Actor<> {
  Parameter<int> squares{this, "squares", 1'000'000, "For each worker", {0}};
  ArraySum<Count> totals{this, "totals"};

  void superstep(Step& step) override {
    Array<int> last(*squares);
    Array<Count> counts(10);
    const auto digits = last.write();
    const long first = long{worker()} * *squares;
    understudy::for_each_index(
        *squares, UNDERSTUDY_KERNEL(int at) {
          const int digit = static_cast<int>((first + at) % 10);
          digits[at] = digit * digit % 10;
        });
#ifdef __CUDACC__
    // This file is compiled twice, and a worker on a GPU runs what nvcc has compiled.
    count_digits<<<256, 256, 0, understudy::cuda_stream()>>>(last.read(), counts.write());
#else
    for (const int digit : last) ++counts[digit];
#endif
    totals.add(counts);
    step.halt();
  }

  void finish(Output& output) override {
    for (int digit = 0; digit < 10 && worker() == 0; ++digit) {
      output.write_row({"digit", "count"}, digit, (*totals)[digit]);
    }
  }
};

int main(int argc, char** argv) { return understudy::main<Digits>(argc, argv); }
