#include "graph/load/text_keys.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kFirstSize = 1024;
constexpr std::uint64_t kPlaceMask = (std::uint64_t{1} << 40) - 1;
// The prefetch distance for a stored text. Its slot is prefetched twice as far ahead.
constexpr std::size_t kTextsAhead = 16;

std::uint64_t hash_of(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::uint32_t& end_of(Edge* edges, std::size_t text) {
  return text % 2 == 0 ? edges[text / 2].source : edges[text / 2].target;
}

// The first bytes as numbers that sort as they do.
std::array<std::uint64_t, 2> sorting_prefix(std::string_view text) {
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), text.data(), std::min(text.size(), sizeof words));
  return {__builtin_bswap64(words[0]), __builtin_bswap64(words[1])};
}

}  // namespace

TextKeys::TextKeys() : slots_(kFirstSize), store_(kFirstSize) {}

inline std::size_t TextKeys::find(std::string_view text, std::uint64_t hash) const {
  for (std::size_t at = hash;; ++at) {
    at &= slots_.size() - 1;
    const std::uint64_t slot = slots_[at];
    if (slot == 0 || ((slot ^ hash) <= kPlaceMask && text_at(slot & kPlaceMask) == text)) return at;
  }
}

// Nearly all texts have been met before, and those need only the shared lock.
void TextKeys::convert(std::span<const std::string_view> texts, Edge* converted) {
  std::vector<std::uint64_t> hashes(texts.size() + 2 * kTextsAhead);
  std::ranges::transform(texts, hashes.begin(), hash_of);
  std::vector<std::size_t> unknown;
  std::shared_lock reading(mutex_);
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    __builtin_prefetch(&slots_[hashes[i + 2 * kTextsAhead] & mask]);
    const std::uint32_t* soon = &store_[slots_[hashes[i + kTextsAhead] & mask] & kPlaceMask];
    __builtin_prefetch(soon);
    __builtin_prefetch(soon + 4);
    const std::uint64_t slot = slots_[find(texts[i], hashes[i])];
    end_of(converted, i) = store_[slot & kPlaceMask];
    if (slot == 0) unknown.push_back(i);
  }
  reading.unlock();
  if (unknown.empty()) return;
  const std::scoped_lock writing(mutex_);
  for (const std::size_t i : unknown) end_of(converted, i) = insert(texts[i], hashes[i]);
}

std::uint32_t TextKeys::insert(std::string_view text, std::uint64_t hash) {
  std::uint64_t& slot = slots_[find(text, hash)];
  if (slot != 0) return store_[slot & kPlaceMask];
  if (size() == kMostVertices) {
    throw InputError(kTooManyIds);
  }
  const std::size_t words = 2 + detail::chunk_count(text.size(), sizeof store_[0]);
  if (stored_ + words + 4 > store_.size()) store_.resize(2 * (stored_ + words + 4));
  const auto key = static_cast<std::uint32_t>(size());
  store_[stored_] = key;
  store_[stored_ + 1] = static_cast<std::uint32_t>(text.size());
  std::memcpy(&store_[stored_ + 2], text.data(), text.size());
  slot = (hash & ~kPlaceMask) | stored_;
  places_.push_back(stored_);
  stored_ += words;
  if (3 * size() > slots_.size()) grow();
  return key;
}

void TextKeys::grow() {
  slots_ = Array<std::uint64_t>(2 * slots_.size());
  for (const std::uint64_t place : places_) {
    const std::uint64_t hash = hash_of(text_at(place));
    slots_[find(text_at(place), hash)] = (hash & ~kPlaceMask) | place;
  }
}

std::vector<std::uint32_t> TextKeys::sorted() const {
  // URLs and paths share a prefix, which is useless for sorting.
  std::string_view shared = size() != 0 ? text(0) : "";
  for (const std::uint64_t place : places_) {
    shared = {shared.begin(), std::ranges::mismatch(shared, text_at(place)).in1};
  }
  struct Item {
    std::array<std::uint64_t, 2> prefix;
    std::uint32_t key;
  };
  std::vector<Item> items(size());
  for (std::uint32_t key = 0; key < size(); ++key) {
    items[key] = {sorting_prefix(text(key).substr(shared.size())), key};
  }
  std::ranges::sort(items, [&](const Item& a, const Item& b) {
    if (a.prefix[0] != b.prefix[0]) return a.prefix[0] < b.prefix[0];
    return a.prefix[1] != b.prefix[1] ? a.prefix[1] < b.prefix[1] : text(a.key) < text(b.key);
  });
  std::vector<std::uint32_t> keys(size());
  std::ranges::transform(items, keys.begin(), &Item::key);
  return keys;
}

}  // namespace understudy::engine
