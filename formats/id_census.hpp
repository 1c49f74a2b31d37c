// Whether the ids of a graph are numbers or text. That is decided from counts over the whole file,
// so that it does not depend on how the file is split.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace understudy::engine {

enum class IdKind : std::uint8_t {
  kNumber,      ///< A plain decimal of 64 bits.
  kCode,        ///< Digits that would not survive as one, such as 007.
  kNumberLike,  ///< What a number is mangled to, such as 1.0, 1,000 or NaN.
  kWord,
};

IdKind kind_of_id(std::string_view cell);

struct IdRules {
  bool text = false;
  /// For the source and the target: whether anything but digits is a stray, and so a bad record.
  std::array<bool, 2> digits_only{true, true};

  bool operator==(const IdRules&) const = default;
};

struct IdCensus {
  /// `end` is 0 for the source and 1 for the target.
  void count(std::size_t end, IdKind kind, std::uint64_t times = 1) {
    cells[end][static_cast<std::size_t>(kind)] += times;
  }
  void add(const IdCensus& other);

  IdRules rules() const;
  /// Whether most cells look like numbers, be they plain or not.
  bool is_mostly_numbers() const;

  std::array<std::array<std::uint64_t, 4>, 2> cells{};
};

}  // namespace understudy::engine
