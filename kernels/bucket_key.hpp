// A value's bucket in a frontier is the leading bits of its floating-point form, so a bucket is
// about a 500th as wide as its values are large, whatever their unit. Whole numbers below 1024 get
// one each.
#pragma once

#include <cstdint>
#include <cstring>

#include "understudy/view.hpp"

namespace understudy::engine {

using BucketKey = std::uint32_t;

inline constexpr unsigned kBucketFractionBits = 9;
inline constexpr unsigned kBucketPageBits = 12;  // The sign and the exponent.

/// Above every key. No number has the key 0 either.
inline constexpr BucketKey kNoBucket = BucketKey{1} << (kBucketPageBits + kBucketFractionBits);

/// Keys ascend with the values.
template <class T>
UNDERSTUDY_HOST_DEVICE BucketKey bucket_of(T value) {
  const auto number = static_cast<double>(value);
  std::int64_t bits = 0;
  std::memcpy(&bits, &number, sizeof bits);
  return static_cast<BucketKey>(static_cast<std::uint64_t>(bits ^ (bits >> 63 | INT64_MIN)) >>
                                (64 - kBucketPageBits - kBucketFractionBits));
}

}  // namespace understudy::engine
