// `VertexParameter`: an option that names a vertex.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "understudy/detail/edge_rows.hpp"
#include "understudy/parameter.hpp"

namespace understudy {

namespace engine {
class Graph;
}

/// An option that must be given, as `--name ID`. An id that is not in the graph is bad input.
///
///     VertexParameter source{this, "source", "Where the search starts"};
class VertexParameter final : public detail::Member {
 public:
  VertexParameter(GraphActor* job, const std::string& name, std::string help);

  /// The vertex, on the one worker that has it, and nothing on the others.
  std::optional<Vertex> own() const;

 private:
  friend class GraphActor;

  /// Throws InputError if there is none.
  std::int64_t id() const;
  void before_prepare() override { own(); }

  const engine::Graph* graph_;
  Parameter<std::optional<std::string>> text_;
};

}  // namespace understudy
