// What the head of an edge list says: which line is its header, and which columns matter.
#pragma once

#include "formats/dialect.hpp"
#include "formats/edge_names.hpp"

namespace understudy::engine {

struct EdgeDialect : Dialect {
  EdgeColumns columns;
  /// Whether ids start as comments do, like "#rust".
  bool ids_look_like_comments = false;
  /// Whether usual rows have text after their ids. If not, such text is part of an id.
  bool text_follows_ids = false;
  /// A line that is text above or among numbers, but is not the header.
  const char* second_header = nullptr;
};

/// Throws InputError if the content is ambiguous, or is plainly no edge list.
EdgeDialect find_edge_dialect(const Content& content, bool weighted);

}  // namespace understudy::engine
