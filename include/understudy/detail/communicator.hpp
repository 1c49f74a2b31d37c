// The untyped collectives behind those of `Step`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <type_traits>

#include "understudy/combiners.hpp"
#include "understudy/detail/padding.hpp"

namespace understudy::detail {

/// What ends a round. All workers must make the same call.
struct Call {
  enum class Kind : std::uint8_t {
    kLoadExchange,
    kEndOfLoad,
    kEndOfSuperstep,
    kRelay,  ///< The extra round in which large array aggregates are folded.
    kAllReduce,
    kAllGather,
    kBroadcast,
    kSync,
    kSyncPeers,
    kHalo,
    kAllToAll,
  };
  enum class Operator : std::uint8_t { kNone, kSum, kMin, kMax, kOwn };
  enum class Type : std::uint16_t { kOther, kSigned, kUnsigned, kFloating };

  bool operator==(const Call&) const = default;

  Kind kind = Kind::kEndOfSuperstep;
  Operator op = Operator::kNone;
  Type type = Type::kOther;
  std::uint32_t value_bytes = 0;
  /// The values of an all-reduce, the sender of a broadcast, or the dimension of a halo exchange.
  std::uint64_t number = 0;
};

template <class T>
constexpr Call call_with(Call::Kind kind, std::uint64_t number = 0) {
  Call call{kind, Call::Operator::kNone, Call::Type::kOther, sizeof(T), number};
  if (std::is_integral_v<T>) call.type = Call::Type::kUnsigned;
  if (std::is_signed_v<T>) call.type = Call::Type::kSigned;
  if (std::is_floating_point_v<T>) call.type = Call::Type::kFloating;
  return call;
}

template <class Operator>
constexpr Call::Operator code_of() {
  if (std::is_same_v<Operator, CombineSum>) return Call::Operator::kSum;
  if (std::is_same_v<Operator, CombineMin>) return Call::Operator::kMin;
  return std::is_same_v<Operator, CombineMax> ? Call::Operator::kMax : Call::Operator::kOwn;
}

/// A reduction operator without its types: `to[i] = op(a[i], b[i])`. `to` may be `a` or `b`.
struct Reduction {
  template <class T, class Operator>
  static Reduction of(const Operator& op) {
    return {&op, [](const void* self, void* to, const void* a, const void* b, std::size_t count) {
              combine(*static_cast<const Operator*>(self), static_cast<T*>(to),
                      static_cast<const T*>(a), static_cast<const T*>(b), count);
            }};
  }

  template <class T, class Operator>
  static void combine(const Operator& op, T* to, const T* a, const T* b, std::size_t count) {
    std::size_t done = 0;
    if constexpr (std::is_arithmetic_v<T>) {
      // Blocks of a fixed size that cannot overlap are vectorised at -O2 as well.
      constexpr std::size_t kBlock = 64 / sizeof(T);
      for (; done + kBlock <= count; done += kBlock) {
        T block[kBlock];
        for (std::size_t i = 0; i < kBlock; ++i) block[i] = op(a[done + i], b[done + i]);
        std::memcpy(to + done, block, sizeof block);
      }
    }
    for (; done < count; ++done) {
      to[done] = op(a[done], b[done]);
      clear_padding(to[done]);
    }
  }

  const void* op = nullptr;
  void (*apply)(const void* op, void* to, const void* a, const void* b, std::size_t) = nullptr;
};

/// Each call blocks the job's thread until the workers concerned have made it too.
class Communicator {
 public:
  using Receiver = std::function<void(int sender, std::span<const std::byte> bytes)>;

  /// Bytes to send to one worker, or room for bytes from it.
  struct Transfer {
    int peer = 0;
    std::span<std::byte> bytes;
  };

  virtual ~Communicator() = default;

  virtual void all_reduce(const Call& call, std::span<std::byte> values, Reduction reduction) = 0;

  /// Sends `own` to all, and passes on what each worker has sent, in their order. In a broadcast,
  /// only the source has any bytes.
  virtual void gather(const Call& call, std::span<const std::byte> own, const Receiver& take) = 0;

  /// Copies the `values` of the worker that `call` names into the other workers'.
  virtual void broadcast(const Call& call, std::span<std::byte> values) = 0;

  /// Sends `parts[w]` to worker w, and passes on what arrives in runs of whole values. Returns the
  /// sum of every worker's `count`.
  virtual std::uint64_t all_to_all(const Call& call,
                                   std::span<const std::span<const std::byte>> parts,
                                   std::uint64_t count, const Receiver& take) = 0;

  /// Delivers the job's messages, among all workers if there are no `peers`.
  virtual void sync(std::optional<std::span<const int>> peers) = 0;

  /// The transfers between two workers are matched in order.
  virtual void trade(const Call& call, std::span<const Transfer> sends,
                     std::span<const Transfer> receives) = 0;
};

}  // namespace understudy::detail
