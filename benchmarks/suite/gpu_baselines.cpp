#include "benchmarks/suite/gpu_baselines.hpp"

#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>

#include "benchmarks/measure.hpp"

namespace understudy::benchmarks {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

using Memory = std::unique_ptr<void, decltype(&cudaFree)>;

Memory allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

template <class T>
Memory upload(const std::vector<T>& values) {
  Memory memory = allocate(values.size() * sizeof(T));
  check(cudaMemcpy(memory.get(), values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return memory;
}

// After one call that warms up.
template <class Work>
double time_calls(int count, const Work& work) {
  work(0);
  check(cudaDeviceSynchronize());
  const Stopwatch stopwatch;
  for (int call = 1; call <= count; ++call) work(call);
  check(cudaDeviceSynchronize());
  return stopwatch.seconds();
}

}  // namespace

double time_spmv_loop(const PlainGraph& graph, int rounds) {
  if (graph.in().ends.size() > INT32_MAX) throw std::runtime_error("the graph has too many edges");
  const auto size = static_cast<std::int64_t>(graph.vertices());
  std::vector<double> shares;
  shares.reserve(graph.in().ends.size());
  for (const std::uint32_t end : graph.in().ends) {
    shares.push_back(1.0 / static_cast<double>(graph.out()[end].size()));
  }
  const Memory offsets =
      upload(std::vector<std::uint32_t>(graph.in().offsets.begin(), graph.in().offsets.end()));
  const Memory ends = upload(graph.in().ends);
  const Memory values = upload(shares);
  const Memory first = upload(std::vector<double>(graph.vertices(), 1));
  const Memory second = upload(std::vector<double>(graph.vertices(), 1));

  cusparseHandle_t library = nullptr;
  cusparseDnVecDescr_t x = nullptr;
  cusparseDnVecDescr_t y = nullptr;
  check(cusparseCreate(&library));
  check(cusparseCreateDnVec(&x, size, first.get(), CUDA_R_64F));
  check(cusparseCreateDnVec(&y, size, second.get(), CUDA_R_64F));
  const double one = 1;
  const double zero = 0;
  const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  double least = HUGE_VAL;
  for (const cusparseSpMVAlg_t way : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
    cusparseSpMatDescr_t matrix = nullptr;
    check(cusparseCreateCsr(&matrix, size, size, std::ssize(graph.in().ends), offsets.get(),
                            ends.get(), values.get(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    std::size_t bytes = 0;
    check(cusparseSpMV_bufferSize(library, plain, &one, matrix, x, &zero, y, CUDA_R_64F, way,
                                  &bytes));
    const Memory scratch = allocate(bytes);
#if CUDART_VERSION >= 12040
    check(cusparseSpMV_preprocess(library, plain, &one, matrix, x, &zero, y, CUDA_R_64F, way,
                                  scratch.get()));
#endif
    least =
        std::min(least, time_calls(rounds, [&](int round) {
                   check(cusparseSpMV(library, plain, &one, matrix, round % 2 == 0 ? x : y, &zero,
                                      round % 2 == 0 ? y : x, CUDA_R_64F, way, scratch.get()));
                 }));
    check(cusparseDestroySpMat(matrix));
  }
  check(cusparseDestroyDnVec(x));
  check(cusparseDestroyDnVec(y));
  check(cusparseDestroy(library));
  return least;
}

double copy_bandwidth(std::size_t bytes) {
  constexpr int kCopies = 50;
  const Memory from = allocate(bytes);
  const Memory to = allocate(bytes);
  check(cudaMemset(from.get(), 1, bytes));
  return 2.0 * kCopies * static_cast<double>(bytes) / time_calls(kCopies, [&](int /*call*/) {
           check(cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice, nullptr));
         });
}

}  // namespace understudy::benchmarks
