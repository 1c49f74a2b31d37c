// `KeyMap`: values by key, spread over all workers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "understudy/detail/remote_look_up.hpp"

namespace understudy {

/// A map from 64-bit keys to trivially copyable values. Each key lives on one worker, which a hash
/// chooses. It is storable, so a `State` can keep it between supersteps.
///
///     KeyMap<double> totals;
///     totals.reduce(step, communities, degrees);
///     const std::vector<double> around = totals.look_up(step, communities);
template <class T>
class KeyMap {
 public:
  /// A collective that folds `values[i]` into the value of `keys[i]`, by `op(a, b)`. Each worker
  /// folds its own repeats first, so a sum of floating-point numbers may depend on their number.
  template <class Operator = CombineSum>
  void reduce(Step& step, std::span<const std::int64_t> keys, std::span<const T> values,
              const Operator& op = {}) {
    if (keys.size() != values.size()) throw FatalError("reduce needs one value for each key");
    KeyMap own;
    for (std::size_t at = 0; at < keys.size(); ++at) own.fold(keys[at], values[at], op);
    std::vector<std::vector<Entry>> parts(detail::StepAccess::workers(step));
    for (std::size_t at = 0; at < own.values_.size(); ++at) {
      parts[owner(own.keys()[at], parts.size())].push_back({own.keys()[at], own.values_[at]});
    }
    step.all_to_all(parts, [&](int /*sender*/, std::span<const Entry> entries) {
      for (const Entry& entry : entries) fold(entry.key, entry.value, op);
    });
  }

  /// A collective that returns the value of each key, or `otherwise` if it has none.
  [[nodiscard]] std::vector<T> look_up(Step& step, std::span<const std::int64_t> keys,
                                       const T& otherwise = T{}) const {
    return detail::remote_look_up<T>(
        step, keys,
        [workers = detail::StepAccess::workers(step)](auto key) { return owner(key, workers); },
        [&](std::int64_t key) {
          const std::uint32_t number = index_.find(key);
          return number != detail::KeyIndex::kAbsent ? values_[number] : otherwise;
        });
  }

  /// The entries that live on this worker.
  const std::vector<std::int64_t>& keys() const { return index_.keys(); }
  const std::vector<T>& values() const { return values_; }

  friend void save(Writer& out, const KeyMap& map) { out(map.keys(), map.values_); }
  friend void load(Reader& in, KeyMap& map) {
    std::vector<std::int64_t> keys;
    in(keys, map.values_);
    map.index_ = {};
    for (const std::int64_t key : keys) map.index_.insert(key);
  }

 private:
  struct Entry {
    std::int64_t key;
    T value;
  };

  // By the high bits of the hash, since the table on each worker uses the low ones.
  static int owner(std::int64_t key, std::size_t workers) {
    return static_cast<int>(((detail::mix_bits(key) >> 32U) * workers) >> 32U);
  }

  template <class Operator>
  void fold(std::int64_t key, const T& value, const Operator& op) {
    const std::uint32_t number = index_.insert(key);
    if (number == values_.size()) return values_.push_back(value);
    values_[number] = op(values_[number], value);
  }

  detail::KeyIndex index_;
  std::vector<T> values_;
};

}  // namespace understudy
