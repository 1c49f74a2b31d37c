// Maps text ids to small keys within one worker, as `IdKeys` does for numeric ids.
#pragma once

#include <cstdint>
#include <shared_mutex>
#include <span>
#include <string_view>
#include <vector>

#include "graph/partition.hpp"

namespace understudy::engine {

/// Each new text gets the next key, from 0.
class TextKeys {
 public:
  TextKeys();

  /// `texts` are the source and the target of each edge. Several threads may call it at once.
  void convert(std::span<const std::string_view> texts, Edge* converted);

  std::size_t size() const { return places_.size(); }
  std::string_view text(std::uint32_t key) const { return text_at(places_[key]); }

  /// All keys, in the bytewise order of their texts.
  std::vector<std::uint32_t> sorted() const;

 private:
  std::string_view text_at(std::uint64_t place) const {
    return {reinterpret_cast<const char*>(store_.data() + place + 2), store_[place + 1]};
  }
  /// The slot that has the text, or else the free one where it belongs.
  std::size_t find(std::string_view text, std::uint64_t hash) const;
  std::uint32_t insert(std::string_view text, std::uint64_t hash);
  void grow();

  std::shared_mutex mutex_;
  /// Open addressing. A slot packs a hash's high bits and an offset in `store_`; 0 if it is free.
  Array<std::uint64_t> slots_;
  /// For each text its key, its length and its bytes, so that one cache line mostly has all.
  Array<std::uint32_t> store_;
  std::uint64_t stored_ = 1;
  std::vector<std::uint64_t> places_;  ///< By key.
};

}  // namespace understudy::engine
