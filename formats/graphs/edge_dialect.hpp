// Detects from the first rows of an edge list which line is its header and which columns to use.
#pragma once

#include "formats/graphs/edge_column_names.hpp"
#include "formats/text/dialect.hpp"

namespace understudy::engine {

struct EdgeDialect : Dialect {
  EdgeColumns columns;
  /// Whether ids start as comments do, like "#rust".
  bool ids_look_like_comments = false;
  /// Whether typical rows have text after their ids. If not, such text is part of an id.
  bool text_follows_ids = false;
  /// A line that is text above or among numbers, but is not the header.
  const char* second_header = nullptr;
  /// The first rows, if no header was found and --no-header was not used.
  std::vector<Row> rows_without_header;
};

/// Throws InputError unless there is evidence for one reading of the content as an edge list.
EdgeDialect find_edge_dialect(const Content& content, bool weighted);

/// Throws InputError if the ids may not be in `ends`, or the first line may not be an edge.
void refuse_ambiguous_edges(const Head& head, std::array<std::size_t, 2> ends, bool weighted);

/// Throws InputError if the first line may hold the vertex and edge counts. `records` is the total.
void refuse_line_of_counts(const Content& content, const EdgeDialect& dialect,
                           std::uint64_t records);

}  // namespace understudy::engine
