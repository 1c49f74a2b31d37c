// The files of a graph, and how the user asked for them to be read.
#pragma once

#include <string>

#include "formats/graphs/graph_files.hpp"
#include "understudy/graph_needs.hpp"

namespace understudy::engine {

struct GraphOptions {
  std::string path;
  detail::InputSetup setup;
  bool undirected = false;
  bool multigraph = false;
  GraphNeeds needs;
  std::vector<ReadOptions::Further> further;
  /// Keeps every repeat, with the offset of its record as its weight. It stores no load notes.
  bool wants_offsets = false;
};

struct GraphInput {
  explicit GraphInput(const GraphOptions& options);

  /// The job's needs, adjusted by the user's options and by what the file declares.
  GraphNeeds needs;
  GraphFiles files;
};

}  // namespace understudy::engine
