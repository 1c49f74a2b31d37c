// Numbers distinct keys from 0, in the order in which they first come.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace understudy::detail {

/// The finalizer of SplitMix64.
inline std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

/// A hash table with linear probing, at most half full.
class KeyIndex {
 public:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  const std::vector<std::int64_t>& keys() const { return keys_; }
  std::uint32_t find(std::int64_t key) const { return table_[cell_of(key)]; }

  /// Returns the key's number.
  std::uint32_t insert(std::int64_t key) {
    const std::size_t cell = cell_of(key);
    if (table_[cell] != kAbsent) return table_[cell];
    const auto number = static_cast<std::uint32_t>(keys_.size());
    table_[cell] = number;
    keys_.push_back(key);
    if (2 * keys_.size() > table_.size()) grow();
    return number;
  }

 private:
  std::size_t cell_of(std::int64_t key) const {
    const std::size_t mask = table_.size() - 1;
    std::size_t cell = mix_bits(key) & mask;
    while (table_[cell] != kAbsent && keys_[table_[cell]] != key) cell = (cell + 1) & mask;
    return cell;
  }

  void grow() {
    table_.assign(4 * table_.size(), kAbsent);
    for (std::uint32_t at = 0; at < keys_.size(); ++at) table_[cell_of(keys_[at])] = at;
  }

  std::vector<std::uint32_t> table_ = std::vector<std::uint32_t>(16, kAbsent);
  std::vector<std::int64_t> keys_;
};

}  // namespace understudy::detail
