// Maps ids to small keys within one worker, so that tables by id can be plain arrays.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "formats/graphs/graph_reader.hpp"
#include "graph/partition.hpp"

namespace understudy::engine {

/// An id from 0 to below a limit is its own key. Any other gets the next free key from the limit
/// on, so its key depends on timing, and keys never leave the worker.
class IdKeys {
 public:
  /// `affordable` is how many entries a table by key may have before a hash table is cheaper.
  explicit IdKeys(std::size_t affordable);

  /// Writes each edge with keys for its ids. Several threads may call it at once.
  void convert(std::span<const IdEdge> edges, Edge* converted);

  /// The size of a table by key.
  std::size_t table_size() const { return limit_ + hashed_ids_.size(); }

  struct Entry {
    std::int64_t id;
    std::uint32_t key;
  };

  /// The ids that were converted, ascending. For ids that are their own keys it stores only an
  /// upper bound, so it asks `was_seen(key)`.
  Array<Entry> sorted(const std::function<bool(std::uint32_t)>& was_seen) const;

 private:
  std::size_t home_of(std::int64_t id) const;
  std::uint32_t key_of(std::int64_t id);
  Entry& find(std::int64_t id);
  void grow();

  std::uint32_t limit_;
  std::mutex mutex_;
  std::uint64_t own_key_bits_ = 0;  ///< No id that is its own key is greater.
  Array<Entry> table_;              ///< Open addressing. Key 0 marks a free place.
  std::vector<std::int64_t> hashed_ids_;
};

}  // namespace understudy::engine
