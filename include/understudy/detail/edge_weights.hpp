// The weights of a run of edges, stored in the narrowest type that holds each of them exactly.
#pragma once

#include <cstddef>
#include <cstdint>

#include "understudy/view.hpp"

namespace understudy::detail {

class EdgeWeights {
 public:
  /// No weights: each reads as 1.
  EdgeWeights() = default;
  /// A `width` of 1 or 2 bytes is an unsigned integer, 4 a float and 8 a double.
  UNDERSTUDY_HOST_DEVICE EdgeWeights(const void* data, std::size_t width)
      : data_(data), width_(data != nullptr ? width : 0) {}
  UNDERSTUDY_HOST_DEVICE explicit EdgeWeights(const double* data)
      : EdgeWeights(data, sizeof(double)) {}

  UNDERSTUDY_HOST_DEVICE explicit operator bool() const { return width_ != 0; }

  UNDERSTUDY_HOST_DEVICE double operator[](std::uint64_t edge) const {
    if (width_ == sizeof(double)) return static_cast<const double*>(data_)[edge];
    if (width_ == 1) return static_cast<const std::uint8_t*>(data_)[edge];
    if (width_ == 0) return 1;
    if (width_ == sizeof(float)) return static_cast<const float*>(data_)[edge];
    return static_cast<const std::uint16_t*>(data_)[edge];
  }

  /// The weights from `edge` on.
  UNDERSTUDY_HOST_DEVICE EdgeWeights from(std::uint64_t edge) const {
    return {address(edge), width_};
  }
  UNDERSTUDY_HOST_DEVICE const void* address(std::uint64_t edge = 0) const {
    return static_cast<const char*>(data_) + edge * width_;
  }
  UNDERSTUDY_HOST_DEVICE std::size_t width() const { return width_; }

 private:
  const void* data_ = nullptr;
  std::size_t width_ = 0;
};

}  // namespace understudy::detail
