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

/// A run of trivially copyable values that start as zero, aligned to 64 bytes. Kernels reach it
/// through `read()` and `write()`; hooks also through `size()`, `data()`, `[]` and as a range.
/// `resize(size)` keeps the values that fit, and ends all views.
///
///     Array<double> scratch;                              // rebuilt by `prepare`
///     Constant<Array<double>> points{this, "points"};     // set by `load`, and saved once
template <class T>
using Array = detail::Array<T>;

/// An `Array` that is declared state, and so is in every checkpoint.
///
///     ArrayState<double> x{this, "x"};   // x.resize(n) in `load`, x.write() in a superstep
template <class T>
class ArrayState final : public detail::StateBase, public Array<T> {
 public:
  using StateBase::StateBase;

 private:
  std::span<const std::byte> save() const override {
    return std::as_bytes(std::span(this->data(), this->size()));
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
