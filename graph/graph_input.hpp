// The files of a graph, and how the user asked for them to be read.
#pragma once

#include <string>

#include "formats/graph_files.hpp"
#include "understudy/graph_needs.hpp"

namespace understudy::engine {

struct GraphOptions {
  std::string path;
  detail::InputSetup setup;
  bool undirected = false;
  bool multigraph = false;
  GraphNeeds needs;
};

struct GraphInput {
  explicit GraphInput(const GraphOptions& options);

  /// The job's, as the user and the file have changed them.
  GraphNeeds needs;
  GraphFiles files;
};

}  // namespace understudy::engine
