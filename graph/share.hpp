// What one worker reads of the input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "graph/collectives.hpp"
#include "graph/graph_input.hpp"
#include "graph/id_keys.hpp"
#include "graph/numbering.hpp"
#include "graph/tally.hpp"

namespace understudy::engine {

class Share {
 public:
  /// Reads this worker's byte range of each file. If any worker meets a bad line, all of them throw
  /// the InputError for the first.
  Share(const Team& team, const GraphInput& input);

  /// The ids that were read, ascending, with the edges to store for each.
  Array<CountedId> count_ids();

  /// A table by key, from the index of each id that `count_ids` returned.
  Array<std::uint32_t> index_by_key(std::span<const std::uint32_t> indices) const;

  /// The edges as they were listed, between keys, and their weights if the job needs any.
  Array<Edge> take_edges() { return std::move(edges_); }
  Array<double> take_weights() { return std::move(weights_); }

  std::uint64_t self_loops() const { return self_loops_; }
  /// The most edges that any worker has read.
  std::uint64_t most_edges() const { return most_edges_; }

 private:
  /// Returns the first bad line, or `kNoLine`.
  std::uint64_t read(const Team& team, const EdgeList& list, Array<Edge>& edges);
  void count_out_edges(Tally& out_edges) const;

  const GraphInput& input_;
  IdKeys keys_;
  Array<Edge> edges_;
  Array<double> weights_;
  Array<Edge> vertices_;
  Array<IdKeys::Entry> seen_;
  std::uint64_t self_loops_ = 0;
  std::uint64_t most_edges_ = 0;
};

}  // namespace understudy::engine
