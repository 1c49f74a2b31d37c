// Kernels for clustering. Points and centres are rows of `columns` numbers, row after row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "understudy/kernel.hpp"
#include "understudy/random.hpp"

namespace understudy {

/// Finds each point's `nearest` centre, the first of equals, and its squared `distance` to it.
///
/// Returns what a round of k-means needs, as one array for an `ArraySum`: for each centre the sum
/// of its points and then their count, and at the very end the sum of all squared distances. It is
/// vectorised, and gives the same bits with any number of threads and on any processor.
std::vector<double> assign_to_centres(View<const double> points, std::span<const double> centres,
                                      std::size_t columns, View<std::int32_t> nearest,
                                      View<double> distance);

/// Chooses `count` of the points as centres, by greedy k-means++ with one weight for each point. It
/// runs on one thread, so give it a sample. Centres repeat only if the distinct points run out.
std::vector<double> choose_centres(std::span<const double> points, std::span<const double> weights,
                                   std::size_t count, Draws draws);

}  // namespace understudy
