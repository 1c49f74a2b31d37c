// The scan and the sort on a device, by Thrust.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/system_error.h>

#include <cstddef>
#include <type_traits>

#include "understudy/detail/device_array.hpp"
#include "understudy/detail/launch.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::detail {

/// Thrust's own scratch would come from cudaMalloc, which stops every stream.
struct ThrustMemory {
  using value_type = char;
  static char* allocate(std::ptrdiff_t bytes) {
    return static_cast<char*>(current_device->allocate(static_cast<std::size_t>(bytes)));
  }
  static void deallocate(char* memory, std::size_t /*bytes*/) { current_device->release(memory); }
};

/// Returns `call(policy)`, with Thrust's execution policy for the current device.
template <class Call>
auto with_thrust(const Call& call);  // NOLINT(readability-redundant-declaration)

#ifdef __CUDACC__
template <class Call>
auto with_thrust(const Call& call) {
  ThrustMemory memory;
  try {
    return call(
        thrust::cuda::par_nosync(memory).on(static_cast<cudaStream_t>(current_device->stream())));
  } catch (const thrust::system_error& error) {
    current_device->check(error.code().value());
    throw;
  }
}
#endif

inline constexpr std::size_t kScanRun = 128;

template <class T>
struct ScanRun {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t run) const {
    T sum{};
    for (std::size_t at = run * kScanRun; at < (run + 1) * kScanRun && at < values.size(); ++at) {
      const T value = values[at];
      values[at] = sum;
      sum += value;
    }
    sums[run] = sum;
  }
  View<T> values;
  View<T> sums;
};

template <class T>
struct AddRunStart {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t at) const {
    values[at] += starts[at / kScanRun];
  }
  View<T> values;
  View<const T> starts;
};

/// It does not wait for the device.
template <class T>
void scan_integers_on_device(View<T> values) {
  with_thrust([values](auto policy) {
    thrust::exclusive_scan(policy, values.data(), values.data() + values.size(), values.data());
  });
}

/// Thrust's scan groups its additions by timing, which only integers do not show.
template <class T>
T scan_on_device(View<T> values) {
  if (values.size() == 0) return T{};
  if constexpr (std::is_integral_v<T>) {
    const View<T> last = values.part(values.size() - 1, 1);
    const T last_value = last.get().front();
    scan_integers_on_device(values);
    return static_cast<T>(last.get().front() + last_value);
  } else {
    DeviceArray<T> sums(chunk_count(values.size(), kScanRun));
    launch(sums.size(), ScanRun<T>{values, sums.write()});
    if (sums.size() == 1) return sums.read().get().front();
    const T total = scan_on_device(sums.write());
    launch(values.size(), AddRunStart<T>{values, sums.read()});
    return total;
  }
}

template <class Key>
struct KeyBefore {
  template <class T>
  UNDERSTUDY_HOST_DEVICE bool operator()(const T& a, const T& b) const {
    return key(a) < key(b);
  }
  Key key;
};

template <class T, class Key>
void sort_on_device(View<T> values, const Key& key) {
  with_thrust([values, before = KeyBefore<Key>{key}](auto policy) {
    thrust::stable_sort(policy, values.data(), values.data() + values.size(), before);
  });
}

}  // namespace understudy::detail
