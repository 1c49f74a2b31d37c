// `Gauge`: a figure to watch, such as a loss or a residual.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "understudy/state.hpp"

namespace understudy {
namespace detail {

/// An even sample of all the values that were set, in a fixed space.
struct GaugeHistory {
  static constexpr std::size_t kCapacity = 256;

  void add(double value) {
    if (count == kCapacity * stride) {
      for (std::size_t at = 0; at < kCapacity / 2; ++at) sample[at] = sample[2 * at];
      stride *= 2;
    }
    if (count % stride == 0) sample[count / stride] = value;
    ++count;
    last = value;
  }

  /// The first value, and then one in each `stride`.
  std::span<const double> values() const { return {sample.data(), (count + stride - 1) / stride}; }

  std::uint64_t count = 0;
  std::uint64_t stride = 1;
  double last = 0;
  std::array<double, kCapacity> sample{};
};

}  // namespace detail

/// Its latest value is in the progress line, the report and the metrics, and the report's page
/// plots its history. If several workers set it, the first one's values are shown. The history is
/// declared state, and so is the same after any crash.
///
///     Gauge loss{this, "loss"};   // loss.set(value) as often as you like, outside kernels
class Gauge final : public detail::ValueState<detail::GaugeHistory> {
 public:
  Gauge(Job* job, std::string name) : ValueState(job, std::move(name)) {}

  void set(double figure) { value().add(figure); }

 private:
  detail::TypeTag stored_type() const override { return detail::tagged<>("gauge"); }
};

}  // namespace understudy
