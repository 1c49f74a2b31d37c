// Aggregates: one number that all workers build in a superstep and all read in the next.
#pragma once

#include <cstddef>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>

#include "understudy/job.hpp"

namespace understudy {
namespace detail {

class AggregateBase : public Member {
 public:
  using Member::Member;

  /// What this worker has added since `reset`. Its size never changes.
  virtual std::span<const std::byte> contribution() const = 0;
  /// Empties the contribution and the total.
  virtual void reset() = 0;
  /// Folds one worker's contribution into the total.
  virtual void fold(std::span<const std::byte> contribution) = 0;
  /// Makes the next total the same as this one. All workers call it, and one of them `leads`.
  virtual void repeat(bool leads) = 0;
};

template <class T, class Fold>
class Aggregate final : public AggregateBase {
  static_assert(std::is_arithmetic_v<T> && !std::is_same_v<T, long double>,
                "an aggregate holds an integer, a float or a double");

 public:
  using AggregateBase::AggregateBase;

  /// Adds to the value that every worker reads in the next superstep.
  void add(T value) { own_ = Fold::combine(own_, value); }

  /// The value over all that was added in the last superstep, folded in the order of the workers.
  T operator*() const { return total_; }

 private:
  TypeTag stored_type() const override { return tagged<T, Fold>("aggregate"); }
  std::span<const std::byte> contribution() const override {
    return std::as_bytes(std::span(&own_, 1));
  }
  void reset() override { own_ = total_ = Fold::kIdentity; }
  void fold(std::span<const std::byte> contribution) override {
    T value;
    std::memcpy(&value, contribution.data(), sizeof value);
    total_ = Fold::combine(total_, value);
  }
  void repeat(bool leads) override { own_ = leads ? total_ : Fold::kIdentity; }

  T own_ = Fold::kIdentity;
  T total_ = Fold::kIdentity;
};

template <class T>
struct Plus {
  friend TypeTag type_tag(TypeOf<Plus>) { return tagged<T>("sum"); }
  static constexpr T kIdentity = 0;
  static T combine(T a, T b) { return static_cast<T>(a + b); }
};

template <class T>
struct Least {
  friend TypeTag type_tag(TypeOf<Least>) { return tagged<T>("min"); }
  using Limits = std::numeric_limits<T>;
  static constexpr T kIdentity = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static T combine(T a, T b) { return b < a ? b : a; }
};

template <class T>
struct Greatest {
  friend TypeTag type_tag(TypeOf<Greatest>) { return tagged<T>("max"); }
  using Limits = std::numeric_limits<T>;
  static constexpr T kIdentity = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  static T combine(T a, T b) { return a < b ? b : a; }
};

}  // namespace detail

/// The sum of the numbers that all workers passed to `add` in the last superstep; 0 if there were
/// none. It is folded in the order of the workers, and can be read in `finish` too.
///
///     Sum<double> error{this, "error"};   // error.add(x) now, *error in the next superstep
template <class T>
using Sum = detail::Aggregate<T, detail::Plus<T>>;

/// Likewise the least that was added; infinity or the type's largest value if nothing was.
template <class T>
using Min = detail::Aggregate<T, detail::Least<T>>;

/// Likewise the greatest that was added; minus infinity or the type's lowest value if nothing was.
template <class T>
using Max = detail::Aggregate<T, detail::Greatest<T>>;

}  // namespace understudy
