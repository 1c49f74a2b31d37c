// Declared state: what a checkpoint saves and a restarted worker gets back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "understudy/detail/device.hpp"
#include "understudy/job.hpp"
#include "understudy/storable.hpp"

namespace understudy {
namespace detail {

class StateBase : public Member {
 public:
  using Member::Member;

  /// A constant state is the same from the end of loading on, so it is saved once, with no copy.
  virtual bool is_constant() const { return false; }
  /// Whether the job can restore a checkpoint that was written before it declared this state.
  virtual bool may_be_new() const { return !is_constant(); }
  /// About how many bytes `save` would give. It is asked after every superstep.
  virtual std::size_t saved_bytes() const { return save().size(); }
  virtual std::span<const std::byte> save() const = 0;
  /// What `save` would give, if it would have to fetch that from a device.
  virtual const DeviceBytes* away() const { return nullptr; }
  virtual void restore(std::span<const std::byte> bytes) = 0;
  /// Large buffers that the last `save` refers to. A checkpoint writes only those that have
  /// changed.
  virtual std::vector<std::span<const std::byte>> attachments() const { return {}; }
  /// It may be called before or after `restore`.
  virtual void restore_attachment(std::size_t /*number*/, std::span<const std::byte> /*bytes*/) {
    throw FatalError("the checkpoint holds more for the state '" + name() + "' than it can take");
  }
  /// Takes the place of `restore` for a state that the job has gained since the checkpoint. It is
  /// called after the other states have been restored.
  virtual void start_at_initial_value() {}
};

/// A state that holds a storable value. Plain values and runs of them are saved in place.
template <class T>
class ValueState : public StateBase {
  static constexpr bool kInPlace = Plain<T> || PlainSequence<T>;

 public:
  ValueState(Job* job, std::string name, T initial = T{})
      : StateBase(job, std::move(name)), value_(std::move(initial)) {
    require_storable<T>();
  }

  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

 protected:
  T& value() { return value_; }

 private:
  std::size_t value_bytes() const override {
    if constexpr (PlainSequence<T>) return sizeof(*value_.data());
    return sizeof(T);
  }

  std::size_t saved_bytes() const override {
    if constexpr (PlainSequence<T>) return value_.size() * sizeof(*value_.data());
    return kInPlace ? sizeof(T) : saved_.size();
  }

  std::span<const std::byte> save() const override {
    if constexpr (kInPlace) {
      return std::as_bytes(elements(value_));
    } else {
      // Another thread may still be writing out a constant's bytes.
      if (saved_.empty() || !is_constant()) {
        Writer out;
        out(value_);
        saved_ = out.take();
      }
      return std::as_bytes(std::span(saved_));
    }
  }

  void restore(std::span<const std::byte> bytes) override {
    Reader in(bytes);
    try {
      if constexpr (PlainSequence<T>) value_.resize(bytes.size() / sizeof(*value_.data()));
      if constexpr (kInPlace) {
        in.array(elements(value_).data(), elements(value_).size());
      } else {
        in(value_);
      }
      if (!in.at_end()) throw FatalError("a load reads less than its save wrote");
    } catch (const FatalError& error) {
      throw FatalError(
          joined({"the stored state '", name(), "' does not fit its type: ", error.what()}));
    }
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
  mutable std::string saved_;
};

}  // namespace detail

/// A value that changes from superstep to superstep. `T` is any storable type (see
/// storable.hpp). Reach it with `*` and `->`. It starts as `T{}`, or as a third argument.
///
///     State<std::vector<double>> weights{this, "weights"};
///     State<double> rate{this, "rate", 0.1};
template <class T>
class State final : public detail::ValueState<T> {
 public:
  using detail::ValueState<T>::ValueState;
  using detail::ValueState<T>::operator*;
  using detail::ValueState<T>::operator->;

  T& operator*() { return this->value(); }
  T* operator->() { return &this->value(); }

 private:
  detail::TypeTag stored_type() const override { return detail::tagged<T>("state"); }
};

/// Marks a `Constant` that a job has gained since some of its runs were stored.
enum class MayBeNew : std::uint8_t { kYes };
inline constexpr MayBeNew kMayBeNew = MayBeNew::kYes;

/// A value that `load` sets and nothing changes afterwards, such as a partition of the input. It
/// is written to the first checkpoint only. Declare and read it as a `State`.
template <class T>
class Constant final : public detail::ValueState<T> {
 public:
  using detail::ValueState<T>::ValueState;

  /// A run that resumes from a checkpoint without this constant finds it to be `T{}`.
  template <class Mark, std::enable_if_t<std::is_same_v<Mark, MayBeNew>, int> = 0>
  Constant(Job* job, std::string name, Mark /*mark*/)
      : detail::ValueState<T>(job, std::move(name)), may_be_new_(true) {}

  /// Throws FatalError once loading is over.
  void set(T value) {
    if (detail::JobAccess::loaded(this->job())) {
      throw FatalError("the constant '" + this->name() + "' can be set only while loading");
    }
    this->value() = std::move(value);
  }

 private:
  detail::TypeTag stored_type() const override { return detail::tagged<T>("constant"); }
  bool is_constant() const override { return true; }
  bool may_be_new() const override { return may_be_new_; }

  bool may_be_new_ = false;
};

}  // namespace understudy
