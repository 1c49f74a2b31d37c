// Reads a graph from delimited text with one edge per record.
#pragma once

#include <optional>
#include <string>

#include "formats/graphs/edge_dialect.hpp"
#include "formats/graphs/edge_list_metadata.hpp"
#include "formats/graphs/graph_reader.hpp"
#include "formats/graphs/id_reader.hpp"
#include "formats/graphs/numeric_fast_path.hpp"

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
  void read_values(std::size_t offset, std::span<double> values) const override;

 private:
  using Fault = std::optional<std::string>;

  void find_type_column();
  void choose_fast_paths();
  void read(const Piece& piece, const GraphRules& rules, EdgeBatch& batch) const override;
  const char* read_plain_numbers(std::string_view text, EdgeBatch& batch) const;
  const char* read_plain_words(std::string_view text, const IdRules& rules, EdgeBatch& batch) const;
  Fault read_record(Records& record, const IdRules& rules, EdgeBatch& batch) const;
  Fault check_shape(Records& record) const;
  Fault check_text(Records& record) const;
  Fault read_weight(Records& record, double& weight) const;
  Fault read_further(Records& record, std::size_t column, double& value) const;
  bool says_undirected(Records& record) const;

  EdgeListMetadata declared_;
  EdgeDialect dialect_;
  IdReader ids_;
  std::size_t used_fields_ = 1;
  std::optional<std::size_t> type_column_;  ///< Gephi's, which says of each edge if it is directed.
  std::optional<PlainForm> plain_numbers_;
  std::optional<PlainForm> plain_words_;
};

}  // namespace understudy::engine
