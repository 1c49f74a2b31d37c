// A graph as delimited text, with an edge in each record.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/edge_dialect.hpp"
#include "formats/graph_reader.hpp"
#include "formats/plain_lines.hpp"

namespace understudy::engine {

class EdgeList final : public GraphReader {
 public:
  /// Reads the head of the file, to learn its form. Throws InputError.
  EdgeList(const Content& content, const GraphNeeds& needs);
  /// A list of the vertices of `edges`, which is read as edges from each to itself.
  EdgeList(const Content& content, const EdgeList& edges);

  std::size_t record_start(const Piece& within, std::size_t offset,
                           const GraphRules& rules) const override;
  void check_whole(const Findings& findings) const override;
  std::string describe() const override;

  /// The count in a comment like SNAP's "# Nodes: 7115 Edges: 103689", or 0. Samples of such files
  /// keep the comment, so it does not bind.
  std::uint64_t edges_in_comment() const;
  /// The first edge, if it may as well be a header among so many `records`; or else empty.
  std::string_view edge_like_header(std::uint64_t records) const;

 private:
  using Fault = std::optional<std::string>;

  void read_konect_comments();
  void choose_fast_paths();
  void read(const Piece& piece, const GraphRules& rules, EdgeBatch& batch) const override;
  const char* read_plain_numbers(std::string_view text, EdgeBatch& batch) const;
  const char* read_plain_words(std::string_view text, const IdRules& rules, EdgeBatch& batch) const;
  Fault read_record(Records& record, const IdRules& rules, EdgeBatch& batch) const;
  Fault check_shape(Records& record) const;
  Fault check_text(Records& record) const;
  Fault read_ids(Records& record, const IdRules& rules, EdgeBatch& batch) const;
  Fault read_weight(const std::vector<Field>& fields, double& weight) const;
  std::string why_stray(std::string_view cell, std::size_t end) const;

  EdgeDialect dialect_;
  std::size_t used_fields_ = 1;
  std::optional<PlainForm> plain_numbers_;
  std::optional<PlainForm> plain_words_;
  std::string_view count_line_;  ///< KONECT's, if there is one.
  std::uint64_t declared_edges_ = 0;
};

}  // namespace understudy::engine
