#include "kernels/centre_screen.hpp"

#include <algorithm>

namespace understudy::engine {

// Rounding the operands, and then each of the n products and sums, puts a score off by at most
// (n + 3) * 2^-24 * (|x||c| + |c|^2 / 2), where the last factor is below |x|^2 + |c|^2. Two scores
// are compared, and the bound is doubled again to cover its own rounding and that of the doubles.
CentreScreen::CentreScreen(std::span<const double> all_centres, std::size_t width)
    : centres(all_centres),
      columns(width),
      count(centres.size() / columns),
      padded(detail::chunk_count(count, kLanes) * kLanes),
      relative_error(static_cast<double>(columns + 4) * 0x1p-22),
      origin(columns),
      interleaved(padded * columns),
      half_lengths(padded) {
  // From the centres' mean, so that data far from zero loses no digits.
  for (std::size_t at = 0; at < centres.size(); ++at) {
    origin[at % columns] += centres[at] / static_cast<double>(count);
  }
  std::ranges::fill(half_lengths, std::numeric_limits<float>::infinity());
  for (std::size_t index = 0; index < count; ++index) {
    const double length = squared_distance(centre(index), origin.data(), columns);
    longest = std::max(longest, length);
    half_lengths[index] = static_cast<float>(length / 2);
    const std::size_t first = coordinates(index) - interleaved.data();
    for (std::size_t at = 0; at < columns; ++at) {
      interleaved[first + at * kLanes] = static_cast<float>(centre(index)[at] - origin[at]);
    }
  }
}

Nearest CentreScreen::try_all(const double* point) const {
  Nearest best;
  for (std::size_t index = 0; index < count; ++index) {
    best.consider(index, squared_distance(point, centre(index), columns));
  }
  return best;
}

}  // namespace understudy::engine
