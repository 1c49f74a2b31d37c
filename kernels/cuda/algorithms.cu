// What the other kernels take from Thrust and CUB. All of it works on integers, and so is exact.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/iterator/counting_iterator.h>

#include "kernels/cuda/kernels.hpp"
#include "understudy/detail/device_sort.hpp"

namespace understudy::engine::cuda {

using detail::with_thrust;

struct IsMarked {
  UNDERSTUDY_HOST_DEVICE bool operator()(std::uint32_t mark) const { return mark != 0; }
};

std::size_t count_marks(View<const std::uint32_t> marks) {
  if (marks.size() == 0) return 0;
  return static_cast<std::size_t>(with_thrust([marks](auto policy) {
    return thrust::count_if(policy, marks.data(), marks.data() + marks.size(), IsMarked{});
  }));
}

DeviceArray<std::uint32_t> marked_places(View<const std::uint32_t> marks) {
  DeviceArray<std::uint32_t> places(count_marks(marks));
  if (places.size() == 0) return places;
  with_thrust([marks, to = places.write()](auto policy) {
    const thrust::counting_iterator<std::uint32_t> first(0);
    thrust::copy_if(policy, first, first + marks.size(), marks.data(), to.data(), IsMarked{});
  });
  return places;
}

std::uint64_t scan(View<std::uint64_t> counts) { return detail::scan_on_device(counts); }

void scan_without_waiting(View<std::uint64_t> counts) { detail::scan_integers_on_device(counts); }

DeviceArray<std::uint32_t> sort(View<std::uint32_t> keys) {
  DeviceArray<std::uint32_t> places(keys.size());
  if (keys.size() == 0) return places;
  const auto to = places.write();
  detail::launch(
      to.size(), UNDERSTUDY_KERNEL(std::size_t at) { to[at] = static_cast<std::uint32_t>(at); });
  with_thrust([keys, to](auto policy) {
    thrust::stable_sort_by_key(policy, keys.data(), keys.data() + keys.size(), to.data());
  });
  return places;
}

}  // namespace understudy::engine::cuda
