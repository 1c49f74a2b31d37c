// An edge list in a text file, of which any run of lines can be read on its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/mapped_file.hpp"
#include "formats/text_lines.hpp"
#include "understudy/graph_needs.hpp"

namespace understudy::engine {

struct IdEdge {
  std::int64_t source;
  std::int64_t target;
};

/// Which fields of a line are the ends of its edge and its weight, from 0.
struct Columns {
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;  ///< By default, the one after both ends.
};

/// Reads "A,B" or "A,B,C", which count from 1, or throws InputError. C is the weight's column.
Columns parse_columns(std::string_view text);

/// The file that lists the vertices of the edge list `path`, if its name calls for one.
std::optional<std::string> vertex_list_path(const std::string& path);

class EdgeList {
 public:
  /// Reads the head of the file, to learn its form. Without `columns` they are the first two, or
  /// those that a header names. Throws InputError if the file is no edge list.
  EdgeList(const std::string& path, std::optional<Columns> columns, const GraphNeeds& needs = {});

  bool weighted() const { return needs_.weights; }

  /// Whether the file itself says that its edges have no direction.
  bool declares_undirected() const { return undirected_; }

  /// The lines after the header. See `share_of_lines`.
  std::string_view body() const { return body_; }

  /// How many edges can start within so many bytes, and one to spare.
  static constexpr std::size_t most_edges(std::size_t bytes) { return bytes / 2 + 2; }

  struct Parsed {
    std::size_t edges = 0;
    std::optional<std::size_t> bad_line;  ///< Where it starts in the body. It ends the parsing.
  };

  /// Reads whole lines of the body into `edges`, which has room for `most_edges`, as has `weights`
  /// if the list is `weighted`.
  Parsed parse(std::string_view lines, IdEdge* edges, double* weights = nullptr) const;

  /// Throws the InputError for a line that `parse` found bad.
  [[noreturn]] void refuse(std::size_t bad_line) const;

 private:
  void read_comments();
  void read_header(bool may_name_columns);
  /// Returns what is wrong with the line, or nothing.
  std::optional<std::string> parse_any_line(std::string_view line,
                                            std::vector<std::string_view>& fields, IdEdge*& edges,
                                            double*& weights) const;
  std::optional<std::string> parse_weight(const std::vector<std::string_view>& fields,
                                          double& weight) const;
  std::size_t weight_column() const;

  MappedFile file_;
  std::string_view body_;
  Columns columns_;
  GraphNeeds needs_;
  Delimiter delimiter_ = Delimiter::kBlanks;
  bool undirected_ = false;
};

}  // namespace understudy::engine
