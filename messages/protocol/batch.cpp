#include "messages/protocol/batch.hpp"

#include <algorithm>
#include <new>

namespace understudy::engine {

Payload Payload::allocate(std::size_t size) {
  constexpr std::align_val_t kAlignment{64};
  auto* data = static_cast<std::byte*>(::operator new(size, kAlignment));
  return {{data, [](std::byte* bytes) { ::operator delete(bytes, kAlignment); }}, size};
}

Payload Payload::copy_of(std::span<const std::byte> bytes) {
  Payload copy = allocate(bytes.size());
  std::ranges::copy(bytes, copy.data_.get());
  return copy;
}

bool Payload::operator==(const Payload& other) const {
  return std::ranges::equal(bytes(), other.bytes());
}

}  // namespace understudy::engine
