// Reads one worker's share of a graph's files, and counts the edges of each id in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/load/collectives.hpp"
#include "graph/load/graph_input.hpp"
#include "graph/load/id_keys.hpp"
#include "graph/load/key_counts.hpp"
#include "graph/load/numbering.hpp"
#include "graph/load/text_keys.hpp"

namespace understudy::engine {

class Share {
 public:
  /// Reads this worker's byte range of each file. If the files are bad, all workers throw the same
  /// InputError.
  Share(const LoadGroup& group, const GraphInput& input);

  /// The ids that were read, ascending, with the edges to store for each.
  Array<CountedId> count_ids();

  /// A table by key, from the index of each id that `count_ids` returned.
  Array<std::uint32_t> index_by_key(std::span<const std::uint32_t> indices) const;

  /// The edges as they were listed, between keys, and their weights if the job needs any.
  Array<Edge> take_edges() { return std::move(edges_); }
  PackedWeights take_weights() { return std::move(weights_); }

  /// As in `Partition`.
  Grouped<char> take_id_texts() { return std::move(id_texts_); }

  const GraphFiles::Outcome& outcome() const { return outcome_; }
  std::uint64_t self_loops() const { return self_loops_; }
  /// The most edges that any worker has read.
  std::uint64_t most_edges() const { return most_edges_; }
  /// The bytes that hold any weight that any worker has read.
  std::size_t weight_width() const { return weight_width_; }

 private:
  GraphFindings read_all(const LoadGroup& group, const GraphRules& rules);
  Findings read(const LoadGroup& group, const GraphReader& reader, const GraphRules& rules,
                Array<Edge>& edges);
  void add_declared_vertices(const LoadGroup& group);
  void list_bad(const LoadGroup& group) const;
  std::size_t key_count() const { return text_keys_ ? text_keys_->size() : keys_->table_size(); }
  void count_out_edges(KeyCounts& out_edges) const;

  const GraphInput& input_;
  GraphFiles::Outcome outcome_;
  std::optional<IdKeys> keys_;
  std::optional<TextKeys> text_keys_;  ///< Used instead of `keys_` if ids are text.
  Grouped<char> id_texts_;
  std::vector<std::uint64_t> bad_;
  Array<Edge> edges_;
  PackedWeights weights_;
  Array<Edge> vertices_;
  Array<IdKeys::Entry> seen_;
  std::uint64_t self_loops_ = 0;
  std::uint64_t most_edges_ = 0;
  std::size_t weight_width_ = 1;
};

}  // namespace understudy::engine
