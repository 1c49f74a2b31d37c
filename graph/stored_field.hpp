// Registers an existing array or plain value as job state, so that checkpoints include it.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "understudy/array.hpp"

namespace understudy::engine {

template <class Field, bool kConstant = false>
class StoredField final : public detail::StateBase {
  static constexpr bool kIsArray = requires(Field field) { field.size(); };

 public:
  StoredField(Job* job, const std::string& name, Field& field)
      : StateBase(job, "<" + name + ">"), field_(field) {}

 private:
  template <class Same>
  static auto elements(Same& field) {
    if constexpr (kIsArray) {
      return std::span(field.data(), field.size());
    } else {
      return std::span<Same>(&field, 1);
    }
  }

  detail::TypeTag stored_type() const override {
    return detail::tagged<Field>(kConstant ? "constant_field" : "field");
  }
  bool is_constant() const override { return kConstant; }
  std::span<const std::byte> save() const override {
    return std::as_bytes(elements(std::as_const(field_)));
  }
  std::size_t saved_bytes() const override { return away() ? away()->size() : save().size(); }
  const detail::DeviceBytes* away() const override {
    if constexpr (requires { field_.read(); }) return detail::ArrayAccess::residence(field_).away();
    return nullptr;
  }

  void restore(std::span<const std::byte> bytes) override {
    if constexpr (kIsArray) field_ = Field(bytes.size() / sizeof field_[0]);
    const std::span<std::byte> target = std::as_writable_bytes(elements(field_));
    if (target.size() != bytes.size()) {
      throw FatalError("the stored state '" + name() + "' has the wrong size");
    }
    std::ranges::copy(bytes, target.begin());
  }

  Field& field_;
};

}  // namespace understudy::engine
