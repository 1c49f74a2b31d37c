// Arrays that kernels work on: `Array` as scratch or as a constant, `ArrayState` as changing state.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <utility>

#include "understudy/detail/array.hpp"
#include "understudy/state.hpp"

namespace understudy {
namespace detail {
struct ArrayAccess;
}

/// A run of trivially copyable values that start as zero, aligned to 64 bytes. Kernels reach it
/// through `read()` and `write()`; hooks also through `size()`, `data()`, `[]` and as a range.
///
///     Array<double> scratch;                              // rebuilt by `prepare`
///     Constant<Array<double>> points{this, "points"};     // set by `load`, and saved once
///
/// On a GPU the values stay there until a hook reaches them without a view, which fetches them all.
/// Unless the array is const to that hook, they are all sent back for the next view.
template <class T>
class Array {
 public:
  Array() = default;
  /// That many zeros.
  explicit Array(std::size_t size) : host_(size) {}
  /// A copy, of a `std::vector` for example. An array itself can only be moved.
  explicit Array(std::span<const T> values) : host_(values) {}

  std::size_t size() const { return host_.size(); }
  /// Keeps the values that fit, and ends all views.
  void resize(std::size_t size) {
    if (size == host_.size()) return;
    residence_.write_on_host(host_.data());
    residence_ = {};
    size != 0 && size < host_.size() ? host_.shrink(size) : host_.resize(size);
  }

  /// For kernels, wherever they run.
  View<const T> read() const {
    return {static_cast<const T*>(residence_.read_in_kernels(bytes())), size()};
  }
  View<T> write() { return {static_cast<T*>(residence_.write_in_kernels(bytes())), size()}; }

  /// For hooks, on the host.
  T* data() {
    residence_.write_on_host(host_.data());
    return host_.data();
  }
  const T* data() const {
    residence_.read_on_host(host_.data());
    return host_.data();
  }
  T* begin() { return data(); }
  T* end() { return data() + size(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

 private:
  friend struct detail::ArrayAccess;

  std::span<std::byte> bytes() const {
    return std::as_writable_bytes(std::span(host_.data(), size()));
  }

  mutable detail::Array<T> host_;
  detail::Residence residence_;
};

namespace detail {

struct ArrayAccess {
  template <class AnyArray>
  static auto& residence(AnyArray& array) {
    return array.residence_;
  }
  template <class T>
  static T* host(const understudy::Array<T>& array) {
    return array.host_.data();
  }
};

}  // namespace detail

/// An `Array` that is declared state, and so is in every checkpoint.
///
///     ArrayState<double> x{this, "x"};   // x.resize(n) in `load`, x.write() in a superstep
template <class T>
class ArrayState final : public detail::StateBase, public Array<T> {
 public:
  using StateBase::StateBase;

 private:
  detail::TypeTag stored_type() const override { return detail::tagged<T>("array_state"); }
  std::size_t value_bytes() const override { return sizeof(T); }
  std::size_t saved_bytes() const override { return this->size() * sizeof(T); }
  std::span<const std::byte> save() const override {
    return std::as_bytes(std::span(this->data(), this->size()));
  }
  const detail::DeviceBytes* away() const override {
    return detail::ArrayAccess::residence<const Array<T>>(*this).away();
  }

  void restore(std::span<const std::byte> bytes) override {
    if (bytes.size() % sizeof(T) != 0) {
      throw FatalError("the stored state '" + name() + "' does not fit its type");
    }
    this->resize(bytes.size() / sizeof(T));
    if (!bytes.empty()) std::memcpy(this->data(), bytes.data(), bytes.size());
  }
};

}  // namespace understudy
