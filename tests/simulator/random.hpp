// Random numbers that are the same with every compiler and library, so that a seed is portable.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace understudy::engine::simulation {

/// SplitMix64's finaliser, over two words.
constexpr std::uint64_t mix(std::uint64_t left, std::uint64_t right) {
  std::uint64_t bits = left * 0x9e3779b97f4a7c15U + right + 1;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(mix(seed, 0)) {}

  std::uint32_t below(std::uint64_t bound) {
    return static_cast<std::uint32_t>(((mix(seed_, drawn_++) >> 32U) * bound) >> 32U);
  }
  /// Both ends are included.
  std::uint32_t between(std::uint32_t low, std::uint32_t high) {
    return low + below(high - low + 1);
  }
  /// Never, for 0.
  bool one_in(std::uint32_t odds) { return odds != 0 && below(odds) == 0; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

}  // namespace understudy::engine::simulation
