// Reads Matrix Market coordinate files and DIMACS files: a line of sizes, then one entry per line.
// Rows and columns count from 1.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/graphs/graph_reader.hpp"

namespace understudy::engine {

struct EntryForm {
  enum Symmetry : std::uint8_t { kGeneral, kSymmetric, kSkew };

  std::string description;
  std::string_view size_line;
  std::string_view body;
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  std::uint64_t entries = 0;
  Symmetry symmetry = kGeneral;
  std::string_view lead;     ///< If not empty, an entry's first word is one of these letters.
  std::string_view skipped;  ///< The first letters of the lines that are not entries.
  /// How many numbers follow the two ends. The last is the weight.
  std::size_t values = 0;
};

bool is_matrix_market(const Content& content);
bool is_dimacs(const Content& content);

/// Each throws InputError for a header that is bad, or of a kind that is not read.
EntryForm read_matrix_market_header(const Content& content);
EntryForm read_dimacs_header(const Content& content);

/// An entry is an edge from its row to its column. In a skew-symmetric matrix it is two edges.
class EntryList final : public GraphReader {
 public:
  EntryList(const Content& content, const GraphNeeds& needs, EntryForm form);

  void check_whole(const Findings& findings) const override;
  std::string describe() const override { return form_.description; }

 private:
  void read(const Piece& piece, const GraphRules& rules, EdgeBatch& batch) const override;
  bool read_plain(std::string_view& text, EdgeBatch& batch) const;
  std::optional<std::string> read_entry(std::string_view line, EdgeBatch& batch) const;
  std::optional<std::string> read_value(std::string_view rest, IdEdge edge, EdgeBatch& batch) const;
  bool holds(std::uint64_t row, std::uint64_t column) const {
    return row - 1 < form_.rows && column - 1 < form_.columns;
  }

  EntryForm form_;
};

}  // namespace understudy::engine
