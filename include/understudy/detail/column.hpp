// A named column of numbers or text, on its way to an output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>

namespace understudy::detail {

enum class CellType : char {
  kInteger = 'i',   ///< std::int64_t, and every narrower integer.
  kUnsigned = 'u',  ///< std::uint64_t.
  kDouble = 'd',
  kFloat = 'f',
  kText = 't',
};

struct Cell {
  std::uint64_t word;  ///< It begins with a number's bytes, or is the length of the text.
  const char* text;
  /// If so, `word` holds what stands for that in a binary file.
  bool is_empty = false;
};

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <class Element>
constexpr CellType cell_type() {
  using T = std::remove_cvref_t<Element>;
  constexpr bool kText = std::is_convertible_v<const T&, std::string_view>;
  static_assert(kText || std::is_same_v<T, float> || std::is_same_v<T, double> ||
                    (std::is_integral_v<T> && sizeof(T) <= 8 && !std::is_same_v<T, char>),
                "a cell of an output is an integer, a float, a double or a string");
  static_assert(!kText || std::is_lvalue_reference_v<Element> || std::is_trivially_copyable_v<T>,
                "a column of text must hold its strings, not make them as it is read");
  if (kText) return CellType::kText;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? CellType::kFloat : CellType::kDouble;
  return std::is_unsigned_v<T> && sizeof(T) == 8 ? CellType::kUnsigned : CellType::kInteger;
}

template <class Element>
constexpr CellType cell_type() requires kIsOptional<std::remove_cvref_t<Element>> {
  using Value = typename std::remove_cvref_t<Element>::value_type;
  return cell_type<std::conditional_t<std::is_lvalue_reference_v<Element>, Value&, Value>>();
}

template <class T>
Cell to_cell(const T& value) {
  Cell cell{0, nullptr};
  if constexpr (std::is_integral_v<T>) {
    cell.word = static_cast<std::uint64_t>(+value);
  } else if constexpr (std::is_floating_point_v<T>) {
    std::memcpy(&cell.word, &value, sizeof value);
  } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    const std::string_view text = value;
    cell = {text.size(), text.data()};
  }
  return cell;
}

template <class T>
Cell to_cell(const std::optional<T>& value) {
  if (value) return to_cell(*value);
  Cell cell{0, nullptr};
  if constexpr (std::is_floating_point_v<T>) cell = to_cell(std::numeric_limits<T>::quiet_NaN());
  if constexpr (std::is_integral_v<T>) cell.word = std::uint64_t{1} << 63U;
  cell.is_empty = true;
  return cell;
}

/// A name, and anything with `size()` and `[]` that holds numbers or strings. It refers to both and
/// copies neither, so make it in the call: `output.write({{"source", from}, {"target", to}})`.
class Column {
 public:
  template <class Values>
  Column(std::string_view name, const Values& values)
      : name_(name),
        type_(cell_type<decltype(values[0])>()),
        size_(static_cast<std::size_t>(values.size())),
        values_(&values),
        read_([](const void* erased, std::size_t first, std::size_t count, Cell* cells) {
          const Values& all = *static_cast<const Values*>(erased);
          for (std::size_t i = 0; i < count; ++i) cells[i] = to_cell(all[first + i]);
        }) {
    // An array that is on a GPU is fetched now, on the job's thread.
    if (size_ != 0) static_cast<void>(values[0]);
  }

  std::string_view name() const { return name_; }
  CellType type() const { return type_; }
  std::size_t size() const { return size_; }
  void read(std::size_t first, std::size_t count, Cell* cells) const {
    read_(values_, first, count, cells);
  }

 private:
  std::string_view name_;
  CellType type_;
  std::size_t size_;
  const void* values_;
  void (*read_)(const void*, std::size_t, std::size_t, Cell*);
};

}  // namespace understudy::detail

namespace understudy::engine {
using detail::Column;
}
