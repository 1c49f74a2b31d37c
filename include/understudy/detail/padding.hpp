// Padding bytes hold whatever was in memory. Messages are hashed to check a replay, so their
// padding is cleared first.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace understudy::detail {

#if __has_builtin(__builtin_clear_padding) && !defined(__CUDACC__)

template <class T>
void clear_padding(T& value) {
  __builtin_clear_padding(&value);
}

#else

template <class T>
using BytesOf = std::array<unsigned char, sizeof(T)>;

// In a constant expression a padding byte has no value, so reading one is a substitution failure.
template <class T, std::size_t Index>
concept IsValueByte = requires {
  typename std::integral_constant<unsigned char, std::bit_cast<BytesOf<T> >(T{})[Index]>;
};

template <class T, std::size_t... Index>
constexpr BytesOf<T> value_mask(std::index_sequence<Index...> /*indices*/) {
  return {static_cast<unsigned char>(IsValueByte<T, Index> ? 0xff : 0)...};
}

// A type that cannot be taken apart in a constant expression keeps its padding. The worst that
// this costs is a rollback where a replay would have done.
template <class T>
void clear_padding(T& value) {
  if constexpr (std::is_class_v<T> && !std::has_unique_object_representations_v<T> &&
                sizeof(T) <= 1024 && IsValueByte<T, 0>) {
    static constexpr BytesOf<T> kMask = value_mask<T>(std::make_index_sequence<sizeof(T)>{});
    auto* bytes = reinterpret_cast<unsigned char*>(&value);
    for (std::size_t i = 0; i < sizeof(T); ++i) bytes[i] &= kMask[i];
  }
}

#endif

}  // namespace understudy::detail
