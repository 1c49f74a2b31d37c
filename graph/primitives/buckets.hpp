// The bucket queue of delta-stepping. Its keys come from `bucket_of`, so there is no delta to tune.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/bucket_key.hpp"

namespace understudy::engine {

class Buckets {
 public:
  using Key = BucketKey;

  void add(Key key, std::uint32_t vertex) {
    std::unique_ptr<Page>& page = pages_[key >> kBucketFractionBits];
    if (!page) page = std::make_unique<Page>();
    at(key).push_back(vertex);
    least_ = std::min(least_, key);
    most_ = std::max(most_, key);
  }

  /// The key of the first bucket that is not empty, or `kNoBucket`.
  Key least() {
    while (least_ <= most_) {
      if (!pages_[least_ >> kBucketFractionBits]) {
        least_ |= kPageSize - 1;
      } else if (!at(least_).empty()) {
        return least_;
      } else {
        at(least_).shrink_to_fit();
      }
      ++least_;
    }
    most_ = 0;
    return least_ = kNoBucket;
  }

  /// A bucket that has been added to.
  std::vector<std::uint32_t>& at(Key key) {
    return (*pages_[key >> kBucketFractionBits])[key % kPageSize];
  }

 private:
  static constexpr Key kPageSize = Key{1} << kBucketFractionBits;
  using Page = std::array<std::vector<std::uint32_t>, kPageSize>;

  std::vector<std::unique_ptr<Page>> pages_{std::size_t{1} << kBucketPageBits};
  Key least_ = kNoBucket;
  Key most_ = 0;
};

}  // namespace understudy::engine
