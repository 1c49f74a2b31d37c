// The names under which a run directory records the types of a job's states and messages.
//
// A job's own types, and those that the user documentation shows, are recorded under their C++
// names. Every other type of the library has a tag, so that renaming it orphans no stored run. A
// tag is part of the stored format and never changes.
#pragma once

#include <type_traits>
#include <typeinfo>
#include <vector>

namespace understudy::detail {

template <class T>
using TypeOf = std::type_identity<T>;

struct TypeTag {
  const char* tag = nullptr;
  /// Of `TypeOf<T>`, which unlike `T` is always complete. It is used if there is no tag.
  const std::type_info* type = nullptr;
  std::vector<TypeTag> arguments;  ///< Of a template.
};

// A type of the library gives its tag by an overload that is its friend, which a subclass does not
// inherit.
template <class T>
TypeTag type_tag(TypeOf<T> type) {
  return {nullptr, &typeid(type), {}};
}

template <template <class...> class Template, class... Arguments>
TypeTag type_tag(TypeOf<Template<Arguments...>> type) {
  return {nullptr, &typeid(type), {type_tag(TypeOf<Arguments>())...}};
}

template <class... Arguments>
[[gnu::cold]] TypeTag tagged(const char* tag) {
  return {tag, nullptr, {type_tag(TypeOf<Arguments>())...}};
}

}  // namespace understudy::detail
