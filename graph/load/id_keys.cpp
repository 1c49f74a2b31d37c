#include "graph/load/id_keys.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kFirstTableSize = 1024;
constexpr std::size_t kIdsAhead = 12;

}  // namespace

IdKeys::IdKeys(std::size_t affordable)
    : limit_(static_cast<std::uint32_t>(
          std::bit_ceil(std::clamp<std::size_t>(affordable, 1U << 14, 1U << 31)))),
      table_(kFirstTableSize) {}

void IdKeys::convert(std::span<const IdEdge> edges, Edge* converted) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const auto [source, target] = edges[i];
    bits |= static_cast<std::uint64_t>(source | target);
    converted[i] = {static_cast<std::uint32_t>(source), static_cast<std::uint32_t>(target)};
  }
  const std::scoped_lock lock(mutex_);
  own_key_bits_ |= bits & (limit_ - 1);
  if (bits < limit_) return;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const IdEdge& later = edges[std::min(i + kIdsAhead, edges.size() - 1)];
    __builtin_prefetch(&table_[home_of(later.source)]);
    __builtin_prefetch(&table_[home_of(later.target)]);
    converted[i] = {key_of(edges[i].source), key_of(edges[i].target)};
  }
}

Array<IdKeys::Entry> IdKeys::sorted(const std::function<bool(std::uint32_t)>& was_seen) const {
  std::vector<Entry> hashed;
  for (std::uint32_t key = limit_; key < table_size(); ++key) {
    hashed.push_back({hashed_ids_[key - limit_], key});
  }
  std::ranges::sort(hashed, {}, &Entry::id);
  const auto above = std::ranges::lower_bound(hashed, 0, {}, &Entry::id);

  Array<Entry> entries(hashed.size() + own_key_bits_ + 1);
  Entry* next = std::copy(hashed.begin(), above, entries.begin());
  for (std::uint32_t key = 0; key <= own_key_bits_; ++key) {
    *next = {key, key};
    next += was_seen(key) ? 1 : 0;
  }
  entries.shrink(std::copy(above, hashed.end(), next) - entries.begin());
  return entries;
}

std::size_t IdKeys::home_of(std::int64_t id) const {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  std::uint64_t hash = static_cast<std::uint64_t>(id) * kGoldenRatio;
  hash = (hash ^ hash >> 32) * kGoldenRatio;
  return hash >> (std::countl_zero(table_.size()) + 1);
}

IdKeys::Entry& IdKeys::find(std::int64_t id) {
  std::size_t place = home_of(id);
  while (table_[place].id != id && table_[place].key != 0) {
    place = (place + 1) & (table_.size() - 1);
  }
  return table_[place];
}

std::uint32_t IdKeys::key_of(std::int64_t id) {
  if (static_cast<std::uint64_t>(id) < limit_) return static_cast<std::uint32_t>(id);
  Entry& entry = find(id);
  if (entry.key != 0) return entry.key;
  if (table_size() == std::numeric_limits<std::uint32_t>::max()) {
    throw InputError(kTooManyIds);
  }
  const auto key = static_cast<std::uint32_t>(table_size());
  entry = {id, key};
  hashed_ids_.push_back(id);
  if (2 * hashed_ids_.size() > table_.size()) grow();
  return key;
}

void IdKeys::grow() {
  const Array<Entry> old = std::exchange(table_, Array<Entry>(2 * table_.size()));
  for (const Entry& entry : old) {
    if (entry.key != 0) find(entry.id) = entry;
  }
}

}  // namespace understudy::engine
