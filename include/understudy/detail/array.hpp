// Memory for big arrays. A std::vector would touch every page on one thread, 4 KiB at a time.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace understudy::detail {

/// Zeroed bytes. Big runs lie in huge pages, which cost nothing until they are touched.
class Pages {
 public:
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

/// A run of plain values that start as zero. It can shrink but not grow.
template <class T>
class Array {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t));

 public:
  Array() = default;
  explicit Array(std::size_t size) : pages_(size * sizeof(T)), size_(size) {}
  explicit Array(std::span<const T> values) : Array(values.size()) {
    for (std::size_t i = 0; i < size_; ++i) data()[i] = values[i];
  }

  std::size_t size() const { return size_; }
  T* data() { return static_cast<T*>(pages_.data()); }
  const T* data() const { return static_cast<const T*>(pages_.data()); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

  void shrink(std::size_t size) {
    pages_.release_after(size * sizeof(T));
    size_ = size;
  }

 private:
  Pages pages_;
  std::size_t size_ = 0;
};

}  // namespace understudy::detail
