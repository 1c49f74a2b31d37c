// Seeded RapidCheck properties, and the data for them.
#pragma once

#include <rapidcheck.h>

#include <cstdlib>

#include "tests/persistence/fixtures.hpp"

namespace understudy::testing {

/// Set RC_PARAMS for another seed or more cases.
template <class Property>
void check_property(Property property) {
  ::setenv("RC_PARAMS", "seed=1 max_success=40", 0);  // NOLINT(concurrency-mt-unsafe): one thread
  BOOST_CHECK(rc::check(property));
}

/// From 0 to below `limit`.
inline std::size_t any_below(std::size_t limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, limit));
}

/// Noise and then zeros, at sizes around each threshold of the framing.
inline Bytes any_bytes() {
  constexpr std::array<std::size_t, 9> kSizes{
      0, 1, 100, 511, 1023, 4095, 16383, 70'000, kBlockBytes - 1};
  const std::size_t size = kSizes.at(any_below(kSizes.size())) + any_below(3);
  Bytes bytes = noise(size * any_below(4) / 3, any_below(1'000'000));
  bytes.resize(size);
  return bytes;
}

inline Mailbox any_mailbox() {
  Mailbox mailbox;
  for (std::size_t batches = any_below(5); batches > 0; --batches) {
    const WorkerId sender(static_cast<std::uint32_t>(any_below(3)));
    const auto channel = static_cast<std::uint32_t>(any_below(4));
    mailbox[sender].push_back({channel, Payload::copy_of(any_bytes())});
  }
  return mailbox;
}

/// Cuts the file short or flips one of its bits.
inline void damage_anyhow(Bytes& file) {
  const std::size_t place = any_below(file.size());
  if (any_below(2) == 0) {
    file.resize(place);
  } else {
    file[place] ^= std::byte{1} << any_below(8);
  }
}

}  // namespace understudy::testing
