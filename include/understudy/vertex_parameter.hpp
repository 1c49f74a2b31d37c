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
  /// Its id as the job knows it, on every worker, from `prepare` on.
  std::int64_t id() const { return id_; }

 private:
  friend class GraphActor;

  /// Each throws InputError if there is none.
  const std::string& text() const;
  std::int64_t find_id() const;
  void before_prepare() override;

  const engine::Graph* graph_;
  Parameter<std::optional<std::string>> text_;
  std::int64_t id_ = 0;
};

}  // namespace understudy
