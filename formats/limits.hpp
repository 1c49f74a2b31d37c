// The limits on input. docs/input.md states them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace understudy::engine {

inline constexpr std::size_t kMostLineBytes = std::size_t{64} << 20;
inline constexpr const char* kLineTooLong = "the line is longer than the limit of 64 MiB";
inline constexpr std::size_t kMostFields = 1'000'000;
inline constexpr std::size_t kMostIdBytes = 65536;

/// Indices have 32 bits, with room left for the padding of the pull kernel.
inline constexpr std::uint64_t kMostVertices = 4'000'000'000;

/// Each vertex takes memory, so a small file must not be able to declare any number of them.
constexpr std::uint64_t most_declared_vertices(std::uint64_t file_bytes) {
  const std::uint64_t by_size = 20'000'000 + 64 * file_bytes;
  return by_size < kMostVertices ? by_size : kMostVertices;
}

}  // namespace understudy::engine
