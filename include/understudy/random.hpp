// Random numbers that a replay draws again, in hooks and in kernels.
#pragma once

#include <cmath>
#include <cstdint>

#include "understudy/kernel.hpp"
#include "understudy/parameter.hpp"

namespace understudy {
namespace detail {

struct Block {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
};

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): 128 random bits for each counter and key.
UNDERSTUDY_HOST_DEVICE inline Block philox(Block counter, std::uint64_t key) {
  auto key0 = static_cast<std::uint32_t>(key);
  auto key1 = static_cast<std::uint32_t>(key >> 32U);
  for (int round = 0; round < 10; ++round, key0 += 0x9E3779B9U, key1 += 0xBB67AE85U) {
    const std::uint64_t first =
        std::uint64_t{0xD2511F53U} * static_cast<std::uint32_t>(counter.low);
    const std::uint64_t second =
        std::uint64_t{0xCD9E8D57U} * static_cast<std::uint32_t>(counter.high);
    counter = {(second << 32U) | (((second ^ counter.low) >> 32U) ^ key0),
               (first << 32U) | (((first ^ counter.high) >> 32U) ^ key1)};
  }
  return counter;
}

}  // namespace detail

/// The random numbers of one element. Each call gives the next.
class Draws {
 public:
  /// 64 random bits.
  UNDERSTUDY_HOST_DEVICE std::uint64_t bits() {
    if (drawn_++ % 2 == 1) return spare_;
    const detail::Block block = detail::philox({drawn_ / 2, element_}, key_);
    spare_ = block.high;
    return block.low;
  }

  /// From 0 up to, and without, 1.
  UNDERSTUDY_HOST_DEVICE double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

  /// From 0 to `count - 1`, each as likely; 0 if `count` is 0.
  UNDERSTUDY_HOST_DEVICE std::uint64_t below(std::uint64_t count) {
    if (count == 0) return 0;
    const std::uint64_t uneven = (0 - count) % count;
    std::uint64_t drawn = bits();
    while (drawn < uneven) drawn = bits();
    return drawn % count;
  }

  /// Normally distributed, with mean 0 and variance 1.
  UNDERSTUDY_HOST_DEVICE double normal() {
    constexpr double kTurn = 6.283185307179586;
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(kTurn * uniform());
  }

 private:
  friend class RandomStream;

  UNDERSTUDY_HOST_DEVICE Draws(std::uint64_t key, std::uint64_t element)
      : key_(key), element_(element) {}

  std::uint64_t key_;
  std::uint64_t element_;
  std::uint64_t drawn_ = 0;
  std::uint64_t spare_ = 0;
};

/// One stream of one superstep. It is small, so a kernel captures it by value.
class RandomStream {
 public:
  /// A stream that depends on `key` alone: not on `--seed`, nor on the superstep.
  explicit RandomStream(std::uint64_t key) : key_(key) {}

  /// Give each thing that draws a number of its own, such as a vertex's id or a sample's index. The
  /// same element gives the same draws on every worker.
  UNDERSTUDY_HOST_DEVICE Draws operator()(std::uint64_t element) const { return {key_, element}; }

 private:
  std::uint64_t key_;
};

/// Declares the option `--seed`. A number depends on the seed, the superstep, the stream and the
/// element alone, and so not on threads, faults or the number of workers.
///
///     Random random{this};
///     const auto dice = random.stream();
///     for_each_index(count, UNDERSTUDY_KERNEL(int i) { x[i] = dice(first + i).uniform(); });
class Random final : public detail::Member {
 public:
  explicit Random(Job* job)
      : Member(job, "<random>"), seed_(job, "seed", 0, "Seed of the random numbers") {}

  /// Streams with different numbers are independent, and so are those of different supersteps.
  RandomStream stream(std::uint64_t number = 0) const {
    return RandomStream(
        detail::philox({number, static_cast<std::uint64_t>(superstep_)}, *seed_).low);
  }

 private:
  void before_superstep(Step& step) override { superstep_ = step.number(); }

  Parameter<std::uint64_t> seed_;
  std::int64_t superstep_ = -1;
};

}  // namespace understudy
