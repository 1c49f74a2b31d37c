// Options that name vertices.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "understudy/detail/edge_rows.hpp"
#include "understudy/parameter.hpp"

namespace understudy {

namespace engine {
class Graph;
}

/// An option `--name ID`. An id that is not in the graph is bad input.
///
///     VertexParameter source{this, "source", "Where the search starts"};
///     VertexParameter target{this, "target", "Where it ends", VertexParameter::kOptional};
class VertexParameter final : public detail::Member {
 public:
  enum Need { kRequired, kOptional };

  VertexParameter(GraphActor* job, const std::string& name, std::string help,
                  Need need = kRequired);

  /// False for an optional one that the user has left out.
  bool given() const { return text_->has_value(); }
  /// The vertex, on the one worker that has it, and nothing on the others.
  std::optional<Vertex> own() const;
  /// Its id as the job knows it, on every worker, from `prepare` on.
  std::int64_t id() const { return id_; }

 private:
  friend class GraphActor;

  /// Throws InputError if it is required, and not given.
  void check_given() const;
  void before_prepare() override;

  const engine::Graph* graph_;
  Parameter<std::optional<std::string>> text_;
  Need need_;
  std::int64_t id_ = 0;
};

/// An option `--name ID,ID,...` that may be left out. The list is a line of CSV, so an id with a
/// comma goes in double quotes. An id that is not in the graph is bad input.
///
///     VertexListParameter seeds{this, "seeds", "Where the walks start"};
class VertexListParameter final : public detail::Member {
 public:
  VertexListParameter(GraphActor* job, const std::string& name, std::string help);

  bool given() const { return text_->has_value(); }
  /// All ids, ascending and without repeats, from `setup` on.
  std::vector<std::int64_t> ids() const;
  /// Those of the vertices that this worker has.
  std::vector<Vertex> own() const;

 private:
  void before_prepare() override { own(); }

  const engine::Graph* graph_;
  Parameter<std::optional<std::string>> text_;
};

}  // namespace understudy
