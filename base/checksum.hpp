// Checksums and fingerprints: XXH3, with the widest vector instructions that the processor has.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>

namespace understudy::engine {

/// Pass one checksum as the seed of the next to cover several pieces.
std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed = 0);

/// Wide enough that equal fingerprints can be assumed to mean equal bytes.
struct Fingerprint {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  auto operator<=>(const Fingerprint&) const = default;
};

Fingerprint fingerprint(std::span<const std::byte> bytes);

}  // namespace understudy::engine
