// Decides whether the ids of a graph are numbers or text. It uses counts over the whole file, so
// that the answer does not depend on how the file is split.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace understudy::engine {

enum class IdKind : std::uint8_t {
  kNumber,      ///< A plain decimal of 64 bits.
  kCode,        ///< Digits that would change if stored as a number, such as 007.
  kWholeFloat,  ///< Such as 7.0 or 1e+05.
  kNumberLike,  ///< A mangled number, such as 1.5, 1,000 or NaN.
  kWord,
};

IdKind kind_of_id(std::string_view cell);

struct IdRules {
  bool text = false;
  /// For the source and the target: whether the column holds whole numbers. Then 7.0 is 7, and text
  /// is a stray, which makes a bad record.
  std::array<bool, 2> digits_only{true, true};

  bool is_stray(IdKind kind, std::size_t end) const {
    return kind == IdKind::kCode ? !text
                                 : kind > IdKind::kWholeFloat && (!text || digits_only[end]);
  }
  bool operator==(const IdRules&) const = default;
};

class IdStatistics {
 public:
  /// In the order of `IdKind`.
  struct Counts {
    std::uint64_t numbers, codes, floats, mangled, words;
  };

  /// `end` is 0 for the source and 1 for the target.
  void count(std::size_t end, IdKind kind, std::uint64_t times = 1) {
    cells_[end][static_cast<std::size_t>(kind)] += times;
  }
  void add(const IdStatistics& other) {
    for (const std::size_t end : {0, 1}) cells_[end] = sum(cells_[end], other.cells_[end]);
  }

  Counts of(std::size_t end) const { return std::bit_cast<Counts>(cells_[end]); }
  Counts both() const { return std::bit_cast<Counts>(sum(cells_[0], cells_[1])); }
  IdRules rules() const;

 private:
  using ByKind = std::array<std::uint64_t, 5>;

  static ByKind sum(ByKind one, const ByKind& other) {
    for (std::size_t kind = 0; kind < one.size(); ++kind) one[kind] += other[kind];
    return one;
  }

  std::array<ByKind, 2> cells_{};
};

}  // namespace understudy::engine
