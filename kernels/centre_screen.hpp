// Centres laid out in single precision, so that most can be ruled out for a point at little cost.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "understudy/detail/array.hpp"

namespace understudy::engine {

// The lanes fix the order of a distance's sum, and so its last bits.
inline constexpr std::size_t kDistanceLanes = 8;
using DistanceLanes = std::array<double, kDistanceLanes>;

/// Adds up the lanes, and the last `rest` columns.
inline double finish_distance(const DistanceLanes& lanes, const double* a, const double* b,
                              std::size_t rest) {
  double sum = ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
               ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
  for (std::size_t at = 0; at < rest; ++at) sum += (a[at] - b[at]) * (a[at] - b[at]);
  return sum;
}

inline double squared_distance(const double* a, const double* b, std::size_t columns) {
  DistanceLanes lanes{};
  for (; columns >= kDistanceLanes; columns -= kDistanceLanes) {
    for (double& lane : lanes) {
      const double gap = *a++ - *b++;
      lane += gap * gap;
    }
  }
  return finish_distance(lanes, a, b, columns);
}

struct Nearest {
  void consider(std::size_t other, double its_distance) {
    if (its_distance < distance) *this = {other, its_distance};
  }

  std::size_t centre = 0;
  double distance = std::numeric_limits<double>::infinity();
};

/// With x and c taken from `origin`, centre c scores |c|^2 / 2 - x.c for point x. The nearest
/// scores least.
struct CentreScreen {
  static constexpr std::size_t kLanes = 16;

  CentreScreen(std::span<const double> all_centres, std::size_t width);

  const double* centre(std::size_t index) const { return &centres[index * columns]; }
  /// The first coordinate of a centre. The next is `kLanes` further on, and so forth.
  const float* coordinates(std::size_t index) const {
    return &interleaved[index / kLanes * kLanes * columns + index % kLanes];
  }

  /// Whether floats can hold the scores of a point with this squared length.
  bool can_judge(double length) const { return length + longest < 1e30; }
  /// How far above the least score that of the nearest centre can lie.
  float margin(double length) const {
    return static_cast<float>(relative_error * (length + longest) + 1e-30);
  }

  Nearest try_all(const double* point) const;

  std::span<const double> centres;
  std::size_t columns;
  std::size_t count;
  std::size_t padded;  ///< Whole groups of lanes. The centres that fill them score infinity.
  double relative_error;
  double longest = 0;  ///< The greatest |c|^2.
  std::vector<double> origin;
  Array<float> interleaved;
  Array<float> half_lengths;
};

}  // namespace understudy::engine
