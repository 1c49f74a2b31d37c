// Converts between C++ structs and Cap'n Proto messages, from one list of fields for each struct.
//
// Define `fields` for each struct, in the namespace of its schema. It writes the struct if
// `message` is a builder, and reads it if `message` is a reader:
//
//   template <class M> void fields(M message, Ref<M, Address> address) {
//     WIRE_FIELD(Worker, address.worker);
//   }
//
// A map is a list of structs, whose `fields` takes the key and the value. An enum needs `last_of`.
#pragma once

#include <capnp/message.h>
#include <capnp/serialize.h>
#include <kj/debug.h>
#include <kj/io.h>

#include <array>
#include <span>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/seconds.hpp"
#include "messages/protocol/batch.hpp"
#include "messages/protocol/records.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): `Name` is pasted, and `Type` is a type.
#define WIRE_FIELD(Name, value)                                                                   \
  codec::transfer(codec::Accessors{[](auto of) { return of.get##Name(); },                        \
                                   [](auto of) { return of.has##Name(); },                        \
                                   [](auto of, auto... to) { of.set##Name(to...); },              \
                                   [](auto of, auto... size) { return of.init##Name(size...); }}, \
                  message, value)

/// Maps the union member `Name` to the alternative `Type` of `variant`, or to a member of `Type` if
/// a last argument such as `.count` names one. It is true if that alternative is the active one.
#define WIRE_CASE(Name, variant, Type, ...)                    \
  codec::transfer_case<Type>(                                  \
      message, variant, [](auto of) { return of.is##Name(); }, \
      [&](auto& body) { WIRE_FIELD(Name, body __VA_ARGS__); })
// NOLINTEND(bugprone-macro-parentheses)

namespace understudy::engine {

template <class M>
concept Builder = requires(M message) {
  message.asReader();
};

template <class M, class T>
using Ref = std::conditional_t<Builder<M>, const T&, T&>;

constexpr Phase last_of(Phase /*any*/) { return Phase::kFinish; }

namespace codec {

template <class Get, class Has, class Set, class Init>
struct Accessors {
  Get get;
  Has has;
  Set set;
  Init init;
};
template <class... Calls>
Accessors(Calls...) -> Accessors<Calls...>;

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

/// The accessors of one element of a list.
inline auto element(unsigned index) {
  return Accessors{[=](auto list) { return list[index]; }, nullptr,
                   [=](auto list, auto value) { list.set(index, value); },
                   [=](auto list, auto... size) {
                     if constexpr (sizeof...(size) == 0) return list[index];
                     if constexpr (sizeof...(size) != 0) return list.init(index, size...);
                   }};
}

template <class T>
concept Integer = std::is_integral_v<T> || kIs<T, Number>;

// Strings are Data, since users' text need not be UTF-8. An optional integer is a struct with the
// fields `present` and `value`. Any other optional value is left at its default when it is absent.
template <class Field, class M, class T>
void write(const Field& field, M message, const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    field.set(message, value);
  } else if constexpr (std::is_empty_v<T>) {
    field.set(message);
  } else if constexpr (std::is_enum_v<T>) {
    field.set(message, static_cast<std::uint8_t>(value));
  } else if constexpr (kIs<T, Number>) {
    field.set(message, value.value);
  } else if constexpr (std::is_same_v<T, Seconds>) {
    field.set(message, value.count());
  } else if constexpr (std::is_same_v<T, std::string>) {
    field.set(message, capnp::Data::Reader(kj::arrayPtr(value.data(), value.size()).asBytes()));
  } else if constexpr (std::is_same_v<T, Payload>) {
    const auto* bytes = reinterpret_cast<const kj::byte*>(value.bytes().data());
    field.set(message, capnp::Data::Reader(bytes, value.size()));
  } else if constexpr (std::is_same_v<T, Error>) {
    write(field, message, value.message);
  } else if constexpr (kIs<T, std::optional> || kIs<T, std::shared_ptr>) {
    if constexpr (Integer<std::remove_cvref_t<decltype(*value)>>) {
      auto maybe = field.init(message);
      maybe.setPresent(value.has_value());
      if constexpr (std::is_integral_v<typename T::value_type>) {
        maybe.setValue(value.value_or(0));
      } else if (value) {
        maybe.setValue(value->value);
      }
    } else if (value) {
      write(field, message, *value);
    }
  } else if constexpr (kIs<T, std::vector>) {
    auto list = field.init(message, static_cast<unsigned>(value.size()));
    for (unsigned i = 0; i < list.size(); ++i) write(element(i), list, value[i]);
  } else if constexpr (kIs<T, std::map>) {
    auto list = field.init(message, static_cast<unsigned>(value.size()));
    for (unsigned i = 0; const auto& [key, mapped] : value) fields(list[i++], key, mapped);
  } else {
    fields(field.init(message), value);
  }
}

template <class Field, class M, class T>
void read(const Field& field, M message, T& value) {
  [[maybe_unused]] const auto in = field.get(message);
  if constexpr (std::is_arithmetic_v<T> || kIs<T, Number> || std::is_same_v<T, Seconds>) {
    value = T(in);
  } else if constexpr (std::is_enum_v<T>) {
    KJ_REQUIRE(in <= static_cast<std::uint8_t>(last_of(T())), "it holds an unknown code");
    value = static_cast<T>(in);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value.assign(in.asChars().begin(), in.size());
  } else if constexpr (std::is_same_v<T, Payload>) {
    if (in.size() != 0) value = Payload::copy_of(std::as_bytes(std::span(in.begin(), in.size())));
  } else if constexpr (std::is_same_v<T, Error>) {
    read(field, message, value.message);
  } else if constexpr (std::is_same_v<T, std::optional<Seconds>>) {
    if (in > 0) value.emplace(in);
  } else if constexpr (kIs<T, std::optional>) {
    if constexpr (Integer<typename T::value_type>) {
      if (in.getPresent()) value.emplace(in.getValue());
    } else if (field.has(message)) {
      read(field, message, value.emplace());
    }
  } else if constexpr (kIs<T, std::shared_ptr>) {
    const auto made = std::make_shared<std::remove_const_t<typename T::element_type>>();
    read(field, message, *made);
    value = made;
  } else if constexpr (kIs<T, std::vector>) {
    for (unsigned i = 0; i < in.size(); ++i) read(element(i), in, value.emplace_back());
  } else if constexpr (kIs<T, std::map>) {
    for (const auto entry : in) {
      std::pair<typename T::key_type, typename T::mapped_type> pair{};
      fields(entry, pair.first, pair.second);
      value.insert(value.end(), std::move(pair));
    }
  } else if constexpr (!std::is_empty_v<T>) {
    fields(in, value);
  }
}

template <class Field, class M, class T>
void transfer(const Field& field, M message, T& value) {
  if constexpr (Builder<M>) write(field, message, value);
  if constexpr (!Builder<M>) read(field, message, value);
}

template <class T, class M, class Variant, class Is, class Transfer>
bool transfer_case(M message, Variant& variant, const Is& is, const Transfer& transfer_body) {
  if constexpr (!Builder<M>) {
    if (!is(message)) return false;
    variant.template emplace<T>();
  }
  auto* body = std::get_if<T>(&variant);
  if (body != nullptr) transfer_body(*body);
  return body != nullptr;
}

/// `Bytes` is a string or a vector of bytes.
template <class Root, class Bytes, class T>
Bytes encode(const T& value) {
  std::array<capnp::word, 128> first_segment{};
  capnp::MallocMessageBuilder message(kj::arrayPtr(first_segment.data(), first_segment.size()));
  fields(message.initRoot<Root>(), value);
  Bytes bytes(capnp::computeSerializedSizeInWords(message) * sizeof(capnp::word), {});
  kj::ArrayOutputStream stream({reinterpret_cast<kj::byte*>(bytes.data()), bytes.size()});
  capnp::writeMessage(stream, message);
  return bytes;
}

/// `bytes` is aligned to 8. Malformed bytes throw a `Thrown` whose message starts with `what`.
template <class Root, class T, class Thrown = std::runtime_error>
T decode(std::span<const std::byte> bytes, const char* what) try {
  const kj::ArrayPtr words(reinterpret_cast<const capnp::word*>(bytes.data()),
                           bytes.size() / sizeof(capnp::word));
  // No part is read more than a few times, so this stops only a message that points into itself.
  capnp::FlatArrayMessageReader message(words, {.traversalLimitInWords = 8 * words.size()});
  T value{};
  fields(message.getRoot<Root>(), value);
  return value;
} catch (const kj::Exception& error) {
  throw Thrown(std::string(what) + ": " + error.getDescription().cStr());
}

}  // namespace codec
}  // namespace understudy::engine
