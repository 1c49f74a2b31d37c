// The source number of each index that is a source on this worker.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "understudy/detail/array.hpp"
#include "understudy/detail/vector_level.hpp"

namespace understudy::engine {

/// Numbers ascend with the indices, so a bitmap with counts serves. It takes a sixteenth of a plain
/// table, and so stays in the cache for much larger graphs.
class SourceNumbers {
 public:
  explicit SourceNumbers(std::uint32_t indices) : words_(indices / kBits + 1) {}

  /// Numbers count from 0 without a gap, and are given to ascending indices.
  void add(std::uint32_t index, std::uint32_t number) {
    Word& word = words_[index / kBits];
    if (word.present == 0) word.first_number = number;
    word.present |= 1U << index % kBits;
  }

  /// Replaces each index by its number.
  void renumber(std::span<std::uint32_t> indices) const {
    detail::run_vectorised([indices, words = words_.data()] {  // For the population count.
      for (std::uint32_t& index : indices) {
        const Word word = words[index / kBits];
        index = word.first_number + std::popcount(word.present & ((1U << index % kBits) - 1));
      }
    });
  }

 private:
  static constexpr std::uint32_t kBits = 32;

  struct Word {
    std::uint32_t present;
    std::uint32_t first_number;
  };

  Array<Word> words_;
};

}  // namespace understudy::engine
