// What the head of an edge list says: which line is its header, and which columns matter.
#pragma once

#include "formats/dialect.hpp"
#include "formats/edge_names.hpp"

namespace understudy::engine {

/// What --header would change, where no header was found and the user has not said if there is one.
struct HeaderDoubts {
  const char* short_first_row = nullptr;
  std::string_view line;                     ///< The row that it would take for the header.
  bool is_text = false;                      ///< Whether that holds no number.
  std::optional<std::uint64_t> edges_below;  ///< If it reads like counts of vertices and edges.
};

struct EdgeDialect : Dialect {
  EdgeColumns columns;
  /// Whether ids start as comments do, like "#rust".
  bool ids_look_like_comments = false;
  /// Whether usual rows have text after their ids. If not, such text is part of an id.
  bool text_follows_ids = false;
  /// A line that is text above or among numbers, but is not the header.
  const char* second_header = nullptr;
  HeaderDoubts doubts;
};

/// Throws InputError if the content is ambiguous, or is plainly no edge list.
EdgeDialect find_edge_dialect(const Content& content, bool weighted);

}  // namespace understudy::engine
