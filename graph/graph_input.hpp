// The files of a graph, and how the user asked for them to be read.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/edge_list.hpp"
#include "understudy/graph_needs.hpp"

namespace understudy::engine {

struct GraphOptions {
  std::string path;
  std::optional<Columns> columns;
  bool undirected = false;
  bool multigraph = false;
  GraphNeeds needs;
};

struct GraphInput {
  explicit GraphInput(const GraphOptions& options);

  EdgeList edges;
  /// The list of vertices, if there is one, read as edges from each to itself.
  std::optional<EdgeList> vertices;
  /// The job's, as the user and the file have changed them.
  GraphNeeds needs;
};

/// Takes edges, and their weights if any are read.
using TakeEdges = std::function<void(std::span<const IdEdge>, std::span<const double>)>;

/// Parses `lines` of `list` on the kernel threads, and hands the edges to `take` in pieces: several
/// at once, and in any order. Returns the first bad line, if there is one.
std::optional<std::size_t> read_in_pieces(const EdgeList& list, std::string_view lines,
                                          const TakeEdges& take);

}  // namespace understudy::engine
