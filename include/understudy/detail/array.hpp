// Memory for big arrays. A std::vector would touch every page on one thread, 4 KiB at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "understudy/detail/type_tag.hpp"
#include "understudy/kernel.hpp"

namespace understudy::detail {

/// Zeroed bytes. Big runs lie in huge pages, which cost nothing until they are touched.
class Pages {
 public:
  static constexpr std::size_t kAlignment = 64;

  Pages() = default;
  explicit Pages(std::size_t bytes);
  Pages(Pages&& other) noexcept { swap(other); }
  Pages& operator=(Pages&& other) noexcept {
    Pages(std::move(other)).swap(*this);
    return *this;
  }
  ~Pages();

  void* data() const { return data_; }

  /// Gives the memory after the first `bytes` back to the system.
  void release_after(std::size_t bytes);

 private:
  void swap(Pages& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(mapped_bytes_, other.mapped_bytes_);
  }

  void* data_ = nullptr;
  std::size_t mapped_bytes_ = 0;  ///< 0 if the bytes are on the heap.
};

/// A run of plain values that start as zero, on the host alone. Jobs use understudy/array.hpp.
template <class T>
class Array {
  static_assert(std::is_trivially_copyable_v<T>,
                "an array holds trivially copyable values: no strings or vectors");
  static_assert(alignof(T) <= Pages::kAlignment, "an array's values are over-aligned");

 public:
  Array() = default;
  explicit Array(std::size_t size) : pages_(bytes_for(size)), size_(size) {}
  explicit Array(std::span<const T> values) : Array(values.size()) {
    for (std::size_t i = 0; i < size_; ++i) data()[i] = values[i];
  }

  friend TypeTag type_tag(TypeOf<Array>) { return tagged<T>("host_array"); }

  std::size_t size() const { return size_; }
  T* data() { return static_cast<T*>(pages_.data()); }
  const T* data() const { return static_cast<const T*>(pages_.data()); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

  void resize(std::size_t size) {
    if (size == size_) return;
    Array resized(size);
    const std::size_t kept = size < size_ ? size : size_;
    if (kept != 0) std::memcpy(resized.data(), data(), kept * sizeof(T));
    *this = std::move(resized);
  }

  /// The same for a smaller size, with no copy.
  void shrink(std::size_t size) {
    pages_.release_after(size * sizeof(T));
    size_ = size;
  }

 private:
  static std::size_t bytes_for(std::size_t size) {
    if (size > PTRDIFF_MAX / sizeof(T)) throw std::bad_alloc();
    return size * sizeof(T);
  }

  Pages pages_;
  std::size_t size_ = 0;
};

}  // namespace understudy::detail

// Said here, so that no order of includes makes the engine's arrays the public kind.
namespace understudy::engine {
using detail::Array;
}
