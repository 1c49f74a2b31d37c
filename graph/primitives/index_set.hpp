// A set of indices as a bitmap, which can tell each member's rank among the others.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace understudy::engine {

class IndexSet {
 public:
  explicit IndexSet(std::size_t bound) : words_(bound / kBits + 1) {}

  void insert(std::uint32_t index) { words_[index / kBits] |= std::uint64_t{1} << (index % kBits); }
  std::span<std::uint64_t> words() { return words_; }

  /// The members, ascending.
  std::vector<std::uint32_t> members() const {
    std::vector<std::uint32_t> all;
    for (std::size_t word = 0; word < words_.size(); ++word) {
      for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
        all.push_back(static_cast<std::uint32_t>(word * kBits + std::countr_zero(bits)));
      }
    }
    return all;
  }

  /// Replaces each of `members` by the number of smaller ones in the set. Returns the set's size.
  std::uint32_t replace_by_ranks(std::span<std::uint32_t> members) const {
    std::vector<std::uint32_t> before(words_.size() + 1);
    for (std::size_t word = 0; word < words_.size(); ++word) {
      before[word + 1] = before[word] + count_bits(words_[word]);
    }
    for (std::uint32_t& index : members) {
      const std::uint64_t lower = (std::uint64_t{1} << (index % kBits)) - 1;
      index = before[index / kBits] + count_bits(words_[index / kBits] & lower);
    }
    return before.back();
  }

 private:
  static constexpr std::size_t kBits = 64;

  // For baseline x86-64, std::popcount is a call into the compiler's library.
  static std::uint32_t count_bits(std::uint64_t bits) {
    bits -= (bits >> 1U) & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + ((bits >> 2U) & 0x3333333333333333U);
    return static_cast<std::uint32_t>(
        (((bits + (bits >> 4U)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U) >> 56U);
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace understudy::engine
