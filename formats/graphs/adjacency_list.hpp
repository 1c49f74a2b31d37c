// Reads a graph with a vertex and its neighbours on each line: "1 2 3", "1: 2, 3" or "1: [2, 3]".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/graphs/id_reader.hpp"

namespace understudy::engine {

class AdjacencyList final : public GraphReader {
 public:
  /// The vertices without neighbours are read on their own, as edges from each to itself.
  enum class Wanted : bool { kEdges, kLoneVertices };

  /// Throws InputError.
  AdjacencyList(const Content& content, const GraphNeeds& needs, Wanted wanted);

  std::string describe() const override { return name_of(Format::kAdjacency); }

 private:
  using Fault = std::optional<std::string>;

  void read_first_line();
  void read(const Piece& piece, const GraphRules& rules, EdgeBatch& batch) const override;
  Fault split(Records& record, std::vector<Field>& ids) const;
  Fault read_edges(const std::vector<Field>& ids, std::string_view line, const IdRules& rules,
                   EdgeBatch& batch) const;

  Wanted wanted_;
  Syntax syntax_;
  IdReader edge_ids_;
  IdReader vertex_ids_;
};

}  // namespace understudy::engine
