// The framing that all stored files share; docs/stored-formats.md describes it.
//
// A file is a header and then sections. A section is a chain of frames, each of which holds a
// record or a block. Each checksum seeds the next, and the first is seeded by the run, the file's
// name and the section's offset, so bytes are valid only in the place for which they were written.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "base/checksum.hpp"
#include "persistence/stored_name.hpp"

namespace understudy::engine {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

constexpr std::uint32_t kFormatVersion = 2;
constexpr std::size_t kBlockBytes = std::size_t{1} << 20U;

template <class Plain>
std::span<const std::byte> bytes_of(const Plain& value) {
  return std::as_bytes(std::span(&value, 1));
}

/// Its layout holds for every version, so that any build can tell a newer file from a damaged one.
struct FileHeader {
  static constexpr std::array<char, 12> kMagic{"understudy\n"};

  std::array<char, 12> magic = kMagic;
  std::uint32_t version = kFormatVersion;
  std::uint64_t identity = 0;
  std::uint64_t check = 0;

  std::uint64_t expected_check() const {
    return checksum(bytes_of(*this).first(offsetof(FileHeader, check)));
  }
};

struct FrameHeader {
  std::uint32_t size = 0;
  std::uint32_t size_check = 0;  ///< Lets a reader trust the size before it allocates.
  std::uint64_t check = 0;

  std::uint32_t expected_size_check(std::uint64_t seed) const {
    return static_cast<std::uint32_t>(checksum(bytes_of(size), seed));
  }
};

inline std::uint64_t file_identity(RunId run, const StoredName& name) {
  const std::string text = name.text();
  return checksum(std::as_bytes(std::span(text)), run.value);
}

inline std::uint64_t section_seed(std::uint64_t identity, std::uint64_t offset) {
  return checksum(bytes_of(offset), identity);
}

/// Ensures that a block is never mistaken for a record.
inline std::uint64_t record_seed(std::uint64_t seed) { return ~seed; }

}  // namespace understudy::engine
