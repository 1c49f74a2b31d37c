#include "understudy/detail/vector_level.hpp"

namespace understudy::detail {
namespace {

// Each level has what both vector_level.hpp and Highway's target of that width are compiled for.
VectorLevel level_of_processor() noexcept {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("popcnt")) {
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    return wide ? VectorLevel::kAvx512 : VectorLevel::kAvx2;
  }
#endif
  return VectorLevel::kBaseline;
}

}  // namespace

VectorLevel vector_level = level_of_processor();

}  // namespace understudy::detail
