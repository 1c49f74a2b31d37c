// `View`: an array as a kernel sees it.
#pragma once

#include <cstddef>
#include <cstring>
#include <iterator>
#include <span>
#include <type_traits>
#include <vector>

#include "understudy/detail/device.hpp"
#include "understudy/errors.hpp"

#ifdef __CUDACC__
#define UNDERSTUDY_HOST_DEVICE __host__ __device__
#else
/// Marks a function that kernels may call.
#define UNDERSTUDY_HOST_DEVICE
#endif

namespace understudy {

/// `View<const T>` reads, and `View<T>` writes as well. It owns nothing, and is valid until the
/// hook that took it returns, or reaches the same array without a view.
///
/// In a superstep on a GPU it points into the GPU's memory. Only kernels may index it there, and
/// the hook itself uses `get` and `set`.
template <class T>
class View {
 public:
  using Value = std::remove_const_t<T>;

  /// Jobs get their views from `read()` and `write()`. This makes one of any other memory that
  /// the kernels can reach.
  UNDERSTUDY_HOST_DEVICE View(T* data, std::size_t size) : data_(data), size_(size) {}

  /// The index is not checked.
  UNDERSTUDY_HOST_DEVICE T& operator[](std::size_t index) const { return data_[index]; }
  UNDERSTUDY_HOST_DEVICE std::size_t size() const { return size_; }
  UNDERSTUDY_HOST_DEVICE T* data() const { return data_; }

  /// The `count` values from `first` on.
  View part(std::size_t first, std::size_t count) const {
    if (first > size_ || count > size_ - first) throw FatalError("a part lies outside its view");
    return {data_ + first, count};
  }

  /// A copy of the values, for a hook.
  std::vector<Value> get() const {
    static_assert(!std::is_same_v<Value, bool>, "get() needs a type other than bool");
    if (detail::current_device == nullptr) return std::vector<Value>(data_, data_ + size_);
    std::vector<Value> values(size_);
    detail::current_device->download(values.data(), data_, size_ * sizeof(T));
    return values;
  }

  /// From a hook, replaces the first values by those of a range, such as an inbox.
  template <class Values>
  void set(const Values& values) const {
    if constexpr (std::is_convertible_v<const Values&, std::span<const Value>>) {
      const std::span<const Value> run = values;
      if (run.size() > size_) throw FatalError("a view was set to more values than it has");
      if (detail::current_device != nullptr) {
        detail::current_device->upload(data_, run.data(), run.size_bytes());
      } else if (!run.empty()) {
        std::memmove(data_, run.data(), run.size_bytes());
      }
    } else {
      set(std::vector<Value>(std::begin(values), std::end(values)));
    }
  }

 private:
  T* data_;
  std::size_t size_;
};

}  // namespace understudy
