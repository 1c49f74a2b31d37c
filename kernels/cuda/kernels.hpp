// The compiled kernels, as their files offer them to one another.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/device_kernels.hpp"
#include "understudy/kernel.hpp"

namespace understudy::engine::cuda {

const DeviceKernels& compiled_kernels();

// algorithms.cu, the only one that pays for compiling Thrust.

/// The places of the marks that are not 0, ascending.
DeviceArray<std::uint32_t> marked_places(View<const std::uint32_t> marks);
std::size_t count_marks(View<const std::uint32_t> marks);
/// Replaces each count by the sum of those before it, and returns the sum of all.
std::uint64_t scan(View<std::uint64_t> counts);
void scan_without_waiting(View<std::uint64_t> counts);
/// Sorts `keys`, with equal ones in their order, and returns where each was.
DeviceArray<std::uint32_t> sort(View<std::uint32_t> keys);

// pull.cu
DeviceLayout lay_out(detail::EdgeRows rows, std::size_t count, View<const std::uint32_t> uses);
template <class T>
void pull(const DeviceLayout& layout, View<const T> values, View<T> sums);

// centres.cu
std::vector<double> assign_to_centres(View<const double> points, std::span<const double> centres,
                                      std::size_t columns, View<std::int32_t> nearest,
                                      View<double> distance);

}  // namespace understudy::engine::cuda
