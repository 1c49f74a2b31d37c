// The nearest centre is defined by `squared_distance`, whose order of operations is fixed. Scores
// in single precision, with fused multiply-adds where there are any, only rule out the centres that
// lie beyond their error bound. So the speed is that of floats, and the result that of doubles.
#include <algorithm>
#include <bit>
#include <vector>

#include "kernels/centre_screen.hpp"
#include "kernels/device_kernels.hpp"
#include "understudy/clustering.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nearest_centres.cpp"
// Vectors whose size is not fixed, as on some ARM and RISC-V processors, cannot be members.
#define HWY_DISABLED_TARGETS \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3 | HWY_SSE4)
// Its assertions would call its library.
#define HWY_IS_DEBUG_BUILD 0
#include <hwy/foreach_target.h>
// It must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace understudy::engine::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kRows = 4;
constexpr std::size_t kBlockRows = 4 * kRows;
constexpr std::size_t kMaskBits = 64;
constexpr hn::CappedTag<float, CentreScreen::kLanes> kFloats;
constexpr hn::CappedTag<double, kDistanceLanes> kDoubles;
using Floats = hn::Vec<decltype(kFloats)>;

// The same sum as `squared_distance`, with its lanes in vectors.
HWY_INLINE double distance_between(const double* a, const double* b, std::size_t columns) {
  const std::size_t whole = columns - columns % kDistanceLanes;
  if (whole == 0) return squared_distance(a, b, columns);
  DistanceLanes lanes;
  for (std::size_t lane = 0; lane < kDistanceLanes; lane += hn::Lanes(kDoubles)) {
    auto sum = hn::Zero(kDoubles);
    for (std::size_t at = lane; at < whole; at += kDistanceLanes) {
      __builtin_prefetch(a + at + 2 * kBlockRows * columns);  // Here there is time to spare.
      const auto gap = hn::Sub(hn::LoadU(kDoubles, a + at), hn::LoadU(kDoubles, b + at));
      sum = hn::Add(sum, hn::Mul(gap, gap));
    }
    hn::StoreU(sum, kDoubles, lanes.data() + lane);
  }
  return finish_distance(lanes, a + whole, b + whole, columns - whole);
}

// Writes the point as the screen sees it, and returns its squared length.
HWY_INLINE double narrow(const CentreScreen& screen, const double* point, float* narrowed) {
  const hn::Rebind<float, decltype(kDoubles)> half;
  const std::size_t columns = screen.columns;
  const double* origin = screen.origin.data();
  auto squares = hn::Zero(kDoubles);
  std::size_t at = 0;
  for (; at + hn::Lanes(kDoubles) <= columns; at += hn::Lanes(kDoubles)) {
    const auto value = hn::Sub(hn::LoadU(kDoubles, point + at), hn::LoadU(kDoubles, origin + at));
    squares = hn::MulAdd(value, value, squares);
    hn::StoreU(hn::DemoteTo(half, value), half, narrowed + at);
  }
  double length = hn::GetLane(hn::SumOfLanes(kDoubles, squares));
  for (; at < columns; ++at) {
    const double value = point[at] - origin[at];
    length += value * value;
    narrowed[at] = static_cast<float>(value);
  }
  return length;
}

// One vector of scores for each of the `kRows` rows. Named members stay in registers.
struct Scores {
  HWY_INLINE explicit Scores(Floats start) : a(start), b(start), c(start), d(start) {}

  HWY_INLINE void subtract(const Scores& rows, Floats centres) {
    a = hn::NegMulAdd(rows.a, centres, a);
    b = hn::NegMulAdd(rows.b, centres, b);
    c = hn::NegMulAdd(rows.c, centres, c);
    d = hn::NegMulAdd(rows.d, centres, d);
  }

  HWY_INLINE void store(float* scores, std::size_t stride) const {
    hn::Store(a, kFloats, scores);
    hn::Store(b, kFloats, scores + stride);
    hn::Store(c, kFloats, scores + 2 * stride);
    hn::Store(d, kFloats, scores + 3 * stride);
  }

  Floats a, b, c, d;
};

// Scores `kRows` rows against one vector of centres, or two, from centre `first` on.
template <bool kTwo>
HWY_INLINE void score(const CentreScreen& screen, std::size_t first, const float* rows,
                      float* scores) {
  const std::size_t columns = screen.columns;
  const std::size_t second = kTwo ? first + hn::Lanes(kFloats) : first;
  const float* left = screen.coordinates(first);
  const float* right = screen.coordinates(second);
  Scores low(hn::Load(kFloats, &screen.half_lengths[first]));
  Scores high(hn::Load(kFloats, &screen.half_lengths[second]));
  for (std::size_t at = 0; at < columns; ++at) {
    Scores values(hn::Set(kFloats, rows[at]));
    values.b = hn::Set(kFloats, rows[columns + at]);
    values.c = hn::Set(kFloats, rows[2 * columns + at]);
    values.d = hn::Set(kFloats, rows[3 * columns + at]);
    low.subtract(values, hn::Load(kFloats, left + at * CentreScreen::kLanes));
    if (kTwo) high.subtract(values, hn::Load(kFloats, right + at * CentreScreen::kLanes));
  }
  low.store(scores + first, screen.padded);
  if (kTwo) high.store(scores + second, screen.padded);
}

HWY_INLINE float least_of(const float* scores, std::size_t count) {
  Floats least = hn::Load(kFloats, scores);
  for (std::size_t at = hn::Lanes(kFloats); at < count; at += hn::Lanes(kFloats)) {
    least = hn::Min(least, hn::Load(kFloats, scores + at));
  }
  return hn::GetLane(hn::MinOfLanes(kFloats, least));
}

// A bit for each of up to 64 scores that is at most `limit`.
HWY_INLINE std::uint64_t within(const float* scores, std::size_t count, float limit) {
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < count; at += hn::Lanes(kFloats)) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(kFloats, hn::Le(hn::Load(kFloats, scores + at), hn::Set(kFloats, limit)),
                      bytes.data());
    bits |= std::bit_cast<std::uint64_t>(bytes) << at;
  }
  return bits;
}

HWY_INLINE Nearest decide(const CentreScreen& screen, const double* point, const float* scores,
                          float limit) {
  Nearest best;
  for (std::size_t first = 0; first < screen.padded; first += kMaskBits) {
    std::uint64_t bits = within(scores + first, std::min(kMaskBits, screen.padded - first), limit);
    for (; bits != 0; bits &= bits - 1) {
      const std::size_t centre = first + std::countr_zero(bits);
      best.consider(centre, distance_between(point, screen.centre(centre), screen.columns));
    }
  }
  return best;
}

HWY_INLINE void add_point(const double* point, std::size_t columns, double* sums) {
  std::size_t at = 0;
  for (; at + hn::Lanes(kDoubles) <= columns; at += hn::Lanes(kDoubles)) {
    hn::Store(hn::Add(hn::Load(kDoubles, sums + at), hn::LoadU(kDoubles, point + at)), kDoubles,
              sums + at);
  }
  for (; at < columns; ++at) sums[at] += point[at];
  sums[columns] += 1;
}

HWY_INLINE void score_block(const CentreScreen& screen, const float* rows, std::size_t count,
                            float* scores) {
  const std::size_t lanes = hn::Lanes(kFloats);
  for (std::size_t centre = 0; centre < screen.padded; centre += 2 * lanes) {
    for (std::size_t row = 0; row < count; row += kRows) {
      if (centre + lanes < screen.padded) {
        score<true>(screen, centre, rows + row * screen.columns, scores + row * screen.padded);
      } else {
        score<false>(screen, centre, rows + row * screen.columns, scores + row * screen.padded);
      }
    }
  }
}

}  // namespace

// Each stage is a loop of its own over a block of rows. Within a row each stage waits for the last,
// and this way the processor has other rows to work on meanwhile.
void assign_rows(const CentreScreen& screen, const double* points, std::size_t count,
                 std::int32_t* nearest, double* distance, double* totals) {
  const std::size_t columns = screen.columns;
  const std::size_t stride = detail::chunk_count(columns + 1, kDistanceLanes) * kDistanceLanes;
  Array<double> sums(screen.count * stride);
  Array<float> narrowed(kBlockRows * columns);
  Array<float> scores(kBlockRows * screen.padded);
  std::array<double, kBlockRows> lengths{};
  std::array<float, kBlockRows> limits{};
  double inertia = 0;
  for (std::size_t first = 0; first < count; first += kBlockRows) {
    const std::size_t rows = std::min(kBlockRows, count - first);
    const auto point = [&](std::size_t row) { return points + (first + row) * columns; };
    for (std::size_t row = 0; row < rows; ++row)
      lengths[row] = narrow(screen, point(row), &narrowed[row * columns]);
    score_block(screen, narrowed.data(), rows, scores.data());
    for (std::size_t row = 0; row < rows; ++row) {
      limits[row] =
          least_of(&scores[row * screen.padded], screen.padded) + screen.margin(lengths[row]);
    }
    for (std::size_t row = 0; row < rows; ++row) {
      const Nearest best =
          screen.can_judge(lengths[row])
              ? decide(screen, point(row), &scores[row * screen.padded], limits[row])
              : screen.try_all(point(row));
      nearest[first + row] = static_cast<std::int32_t>(best.centre);
      distance[first + row] = best.distance;
      inertia += best.distance;
    }
    for (std::size_t row = 0; row < rows; ++row)
      add_point(point(row), columns, &sums[nearest[first + row] * stride]);
  }
  for (std::size_t centre = 0; centre < screen.count; ++centre) {
    totals = std::copy_n(&sums[centre * stride], columns + 1, totals);
  }
  *totals = inertia;
}

}  // namespace understudy::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace understudy::engine {
namespace {

auto* widest_assign_rows() {
#if HWY_TARGETS & HWY_AVX3
  if (detail::vector_level == detail::VectorLevel::kAvx512) return N_AVX3::assign_rows;
#endif
#if HWY_TARGETS & HWY_AVX2
  if (detail::vector_level == detail::VectorLevel::kAvx2) return N_AVX2::assign_rows;
#endif
  return HWY_STATIC_DISPATCH(assign_rows);
}

}  // namespace
}  // namespace understudy::engine

std::vector<double> understudy::assign_to_centres(View<const double> points,
                                                  std::span<const double> centres,
                                                  std::size_t columns, View<std::int32_t> nearest,
                                                  View<double> distance) {
  if (columns == 0 || centres.empty() || centres.size() % columns != 0 ||
      points.size() != nearest.size() * columns || distance.size() != nearest.size()) {
    throw FatalError("assign_to_centres needs whole rows, a centre, and a result for each point");
  }
  if (const engine::Gpu* gpu = engine::current_gpu()) {
    return gpu->kernels().assign_to_centres(points, centres, columns, nearest, distance);
  }
  const engine::CentreScreen screen(centres, columns);
  return detail::sum_array_chunks(nearest.size(), screen.count * (columns + 1) + 1, screen.count,
                                  [&](std::size_t begin, std::size_t end, double* totals) {
                                    engine::widest_assign_rows()(screen, &points[begin * columns],
                                                                 end - begin, &nearest[begin],
                                                                 &distance[begin], totals);
                                  });
}
#endif
