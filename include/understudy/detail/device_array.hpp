// Scratch on the current device.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "understudy/view.hpp"

namespace understudy::detail {

/// Values that only the device has. They start as anything.
template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  explicit DeviceArray(std::size_t size) : bytes_(size * sizeof(T)) {}
  explicit DeviceArray(std::span<const T> values) : DeviceArray(values.size()) {
    write().set(values);
  }

  static DeviceArray zeros(std::size_t size) {
    DeviceArray array(size);
    current_device->clear(array.bytes_.data(), array.bytes_.size());
    return array;
  }

  std::size_t size() const { return bytes_.size() / sizeof(T); }
  View<const T> read() const { return {static_cast<const T*>(bytes_.data()), size()}; }
  View<T> write() { return {static_cast<T*>(bytes_.data()), size()}; }
  DeviceBytes take() && { return std::move(bytes_); }

 private:
  DeviceBytes bytes_;
};

}  // namespace understudy::detail
