// Declared state: what a checkpoint saves and a restarted worker gets back.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "understudy/job.hpp"

namespace understudy {
namespace detail {

class StateBase : public Member {
 public:
  using Member::Member;

  /// A constant state is the same from the end of loading on, so it is saved once, with no copy.
  virtual bool is_constant() const { return false; }
  virtual std::span<const std::byte> save() const = 0;
  virtual void restore(std::span<const std::byte> bytes) = 0;
};

/// A resizable run of plain values, such as std::vector<double> or std::string.
template <class T>
concept PlainSequence = requires(T& sequence) {
  sequence.resize(sequence.size());
  requires std::is_trivially_copyable_v<std::remove_pointer_t<decltype(sequence.data())>>;
};

/// A state that is stored as its bytes.
template <class T>
class PlainState : public StateBase {
  static_assert(std::is_trivially_copyable_v<T> || PlainSequence<T>,
                "state must be trivially copyable, or a vector or string of such values");
  static_assert(!std::is_pointer_v<T>, "a pointer means nothing to a restarted worker");

 public:
  PlainState(Job* job, std::string name, T initial = T{})
      : StateBase(job, std::move(name)), value_(std::move(initial)) {}

  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

 protected:
  T& value() { return value_; }

 private:
  std::span<const std::byte> save() const override { return std::as_bytes(elements(value_)); }

  void restore(std::span<const std::byte> bytes) override {
    if constexpr (PlainSequence<T>) value_.resize(bytes.size() / sizeof(*value_.data()));
    const std::span<std::byte> target = std::as_writable_bytes(elements(value_));
    if (target.size() != bytes.size()) {
      throw FatalError("the stored state '" + name() + "' does not fit the type that is declared");
    }
    if (!bytes.empty()) std::memcpy(target.data(), bytes.data(), bytes.size());
  }

  template <class Value>
  static auto elements(Value& value) {
    if constexpr (PlainSequence<T>) {
      return std::span(value.data(), value.size());
    } else {
      return std::span<Value>(&value, 1);
    }
  }

  T value_;
};

}  // namespace detail

/// A value that changes from superstep to superstep. `T` is trivially copyable, or a vector or
/// string of such values. Reach it as through a pointer.
///
///     State<std::vector<double>> weights{this, "weights"};
template <class T>
class State final : public detail::PlainState<T> {
 public:
  using detail::PlainState<T>::PlainState;
  using detail::PlainState<T>::operator*;
  using detail::PlainState<T>::operator->;

  T& operator*() { return this->value(); }
  T* operator->() { return &this->value(); }
};

/// A value that `load` sets and nothing changes afterwards, such as a partition of the input. It
/// is written to the first checkpoint only.
template <class T>
class Constant final : public detail::PlainState<T> {
 public:
  using detail::PlainState<T>::PlainState;

  void set(T value) {
    if (detail::JobAccess::loaded(this->job())) {
      throw FatalError("the constant '" + this->name() + "' can be set only while loading");
    }
    this->value() = std::move(value);
  }

 private:
  bool is_constant() const override { return true; }
};

}  // namespace understudy
