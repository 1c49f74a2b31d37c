// Which types a job can store in its state, gather, or record, and how to add one.
//
// Storable as they are: trivially copyable types; std::string; and std::vector, std::deque,
// std::map, std::set, std::array, std::pair, std::tuple and std::optional of storable types.
//
// For any other type, declare this pair before the job, globally or in the type's namespace:
//
//     void save(understudy::Writer& out, const Path& path) { out(path.name, path.stops); }
//     void load(understudy::Reader& in, Path& path) { in(path.name, path.stops); }
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "understudy/detail/padding.hpp"
#include "understudy/errors.hpp"

/// As a base of `Writer` and `Reader`, it lets a `save` and `load` in the global namespace be
/// found. It belongs to `detail` in all but its place.
struct UnderstudyGlobalLookup {};

namespace understudy {

class Writer;
class Reader;

namespace detail {

template <class T>
concept HasSaveAndLoad = requires(Writer& out, Reader& in, T& value) {
  save(out, std::as_const(value));
  load(in, value);
};

template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !HasSaveAndLoad<T> &&
                !requires(T view) {
  view.remove_prefix(0);
}
&&!requires(T view) { view.subspan(0); };

/// A resizable run of plain values, such as std::vector<double> or std::string.
template <class T>
concept PlainSequence = !HasSaveAndLoad<T> && requires(T & sequence) {
  sequence.resize(sequence.size());
  requires Plain<std::remove_pointer_t<decltype(sequence.data())>>;
};

template <class T>
concept Container = requires(T& container, typename T::value_type value) {
  container.clear();
  container.insert(container.end(), std::move(value));
};

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

template <class T>
concept TupleLike = requires {
  std::tuple_size<T>::value;
};

template <class T>
constexpr void require_storable() {
  static_assert(
      HasSaveAndLoad<T> || !requires { typename T::hasher; },
      "an unordered container comes back in another order, which can change a result: "
      "use std::map or std::set");
  static_assert(
      HasSaveAndLoad<T> || Plain<T> || PlainSequence<T> || Container<T> || Optional<T> ||
          TupleLike<T>,
      "this type cannot be stored: give it a save and load pair (see understudy/storable.hpp)");
}

}  // namespace detail

/// Turns values into bytes.
class Writer : UnderstudyGlobalLookup {
 public:
  /// Appends storable values.
  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }

  /// Appends `count` trivially copyable values, and not their count.
  template <detail::Plain T>
  void array(const T* values, std::size_t count) {
    if constexpr (std::is_scalar_v<T> || std::has_unique_object_representations_v<T>) {
      if (count != 0) bytes_.append(reinterpret_cast<const char*>(values), count * sizeof(T));
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        alignas(T) char copy[sizeof(T)];
        std::memcpy(copy, values + i, sizeof(T));
        detail::clear_padding(*reinterpret_cast<T*>(copy));
        bytes_.append(copy, sizeof(T));
      }
    }
  }

  /// All that was appended; the writer is then empty.
  std::string take() { return std::exchange(bytes_, {}); }

 private:
  template <class T>
  void put(const T& value) {
    detail::require_storable<T>();
    if constexpr (detail::HasSaveAndLoad<T>) {
      save(*this, value);
    } else if constexpr (detail::Optional<T>) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (detail::Plain<T>) {
      array(&value, 1);
    } else if constexpr (detail::PlainSequence<T>) {
      put(std::uint64_t{value.size()});
      array(value.data(), value.size());
    } else if constexpr (detail::Container<T>) {
      put(std::uint64_t{value.size()});
      for (const auto& element : value) put_element<T>(element);
    } else if constexpr (detail::TupleLike<T>) {
      std::apply([this](auto&... parts) { (*this)(parts...); }, value);
    }
  }

  template <class T, class Element>
  void put_element(const Element& element) {
    if constexpr (requires { typename T::mapped_type; }) {
      (*this)(element.first, element.second);
    } else {
      put(element);
    }
  }

  std::string bytes_;
};

/// Turns the bytes of a `Writer` back into values. It throws FatalError if they run out.
class Reader : UnderstudyGlobalLookup {
 public:
  /// It does not copy `bytes`, which must outlive it.
  explicit Reader(std::span<const std::byte> bytes) : rest_(bytes) {}

  /// Replaces storable values, in the order in which they were written.
  template <class... T>
  void operator()(T&... values) {
    (get(values), ...);
  }

  /// Reads what `Writer::array` wrote.
  template <detail::Plain T>
  void array(T* values, std::size_t count) {
    need(count, sizeof(T));
    if (count != 0) std::memcpy(static_cast<void*>(values), rest_.data(), count * sizeof(T));
    rest_ = rest_.subspan(count * sizeof(T));
  }

  /// Whether all bytes have been read.
  bool at_end() const { return rest_.empty(); }

 private:
  void need(std::uint64_t count, std::size_t size) const {
    if (count > rest_.size() / size) throw FatalError("a load reads more than its save wrote");
  }

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  template <class T>
  void get(T& value) {
    detail::require_storable<T>();
    if constexpr (detail::HasSaveAndLoad<T>) {
      load(*this, value);
    } else if constexpr (detail::Optional<T>) {
      value = next<bool>() ? T(next<typename T::value_type>()) : T();
    } else if constexpr (detail::Plain<T>) {
      array(&value, 1);
    } else if constexpr (detail::PlainSequence<T>) {
      const auto count = next<std::uint64_t>();
      need(count, sizeof(*value.data()));
      value.resize(count);
      array(value.data(), count);
    } else if constexpr (detail::Container<T>) {
      value.clear();
      for (auto count = next<std::uint64_t>(); count > 0; --count) get_element(value);
    } else if constexpr (detail::TupleLike<T>) {
      std::apply([this](auto&... parts) { (*this)(parts...); }, value);
    }
  }

  template <class T>
  void get_element(T& container) {
    if constexpr (requires { typename T::mapped_type; }) {
      auto key = next<typename T::key_type>();
      container.emplace_hint(container.end(), std::move(key), next<typename T::mapped_type>());
    } else {
      container.insert(container.end(), next<typename T::value_type>());
    }
  }

  std::span<const std::byte> rest_;
};

}  // namespace understudy
