// Validates and reads the two ids of an edge in a text file, as numbers or as text.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "formats/graphs/graph_reader.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/records.hpp"

namespace understudy::engine {

class IdReader {
 public:
  using Ends = std::array<Field, 2>;

  /// What the source and the target are called.
  struct Names {
    std::array<std::string, 2> places;                     ///< In messages, such as "column 2".
    std::array<std::string, 2> kinds{"source", "target"};  ///< Before each id, under --bipartite.
  };

  /// In a list of vertices, an edge leads from a vertex to itself.
  IdReader(const Content& content, Names names, NumberStyle numbers, bool lists_vertices);

  /// Counts the ids of the edge in `record`, and returns what is wrong with them, if anything.
  std::optional<std::string> check(const Ends& ends, std::string_view record, const IdRules& rules,
                                   EdgeBatch& batch) const;
  /// Appends the edge that has just passed `check`.
  void add(const Ends& ends, const IdRules& rules, EdgeBatch& batch) const;

 private:
  std::optional<std::string> check_text(std::string_view id, std::size_t end) const;
  std::string why_stray(std::string_view cell, std::size_t end) const;
  std::string_view text_of(const Field& field, std::size_t end, const IdRules& rules,
                           EdgeBatch& batch) const;

  const Content& content_;
  Names names_;
  NumberStyle numbers_;
  bool lists_vertices_;
};

}  // namespace understudy::engine
