// What one worker reads of the input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/collectives.hpp"
#include "graph/graph_input.hpp"
#include "graph/id_keys.hpp"
#include "graph/numbering.hpp"
#include "graph/tally.hpp"
#include "graph/text_keys.hpp"

namespace understudy::engine {

class Share {
 public:
  /// Reads this worker's byte range of each file. If the files are bad, all workers throw the same
  /// InputError.
  Share(const Team& team, const GraphInput& input);

  /// The ids that were read, ascending, with the edges to store for each.
  Array<CountedId> count_ids();

  /// A table by key, from the index of each id that `count_ids` returned.
  Array<std::uint32_t> index_by_key(std::span<const std::uint32_t> indices) const;

  /// The edges as they were listed, between keys, and their weights if the job needs any.
  Array<Edge> take_edges() { return std::move(edges_); }
  Array<double> take_weights() { return std::move(weights_); }

  /// As in `Partition`.
  Grouped<char> take_id_texts() { return std::move(id_texts_); }

  const GraphFiles::Outcome& outcome() const { return outcome_; }
  std::uint64_t self_loops() const { return self_loops_; }
  /// The most edges that any worker has read.
  std::uint64_t most_edges() const { return most_edges_; }

 private:
  GraphFindings read_all(const Team& team, const GraphRules& rules);
  Findings read(const Team& team, const GraphReader& reader, const GraphRules& rules,
                Array<Edge>& edges);
  void add_declared_vertices(const Team& team);
  void list_bad(const Team& team) const;
  std::size_t key_count() const { return text_keys_ ? text_keys_->size() : keys_->table_size(); }
  void count_out_edges(Tally& out_edges) const;

  const GraphInput& input_;
  GraphFiles::Outcome outcome_;
  std::optional<IdKeys> keys_;
  std::optional<TextKeys> text_keys_;  ///< In their place, if ids are text.
  Grouped<char> id_texts_;
  std::vector<std::uint64_t> bad_;
  Array<Edge> edges_;
  Array<double> weights_;
  Array<Edge> vertices_;
  Array<IdKeys::Entry> seen_;
  std::uint64_t self_loops_ = 0;
  std::uint64_t most_edges_ = 0;
};

}  // namespace understudy::engine
