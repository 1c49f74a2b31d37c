#include "understudy/vertex_parameter.hpp"

#include <utility>

#include "graph/graph.hpp"

namespace understudy {

VertexParameter::VertexParameter(GraphActor* job, const std::string& name, std::string help)
    : Member(job, "<vertex " + name + ">"),
      graph_(engine::Graph::of(job)),
      text_(job, name, std::nullopt, std::move(help)) {}

std::int64_t VertexParameter::id() const {
  const std::optional<std::string>& text = *text_;
  if (!text) throw InputError("the job needs --" + text_.name() + " with the id of a vertex");
  const std::optional<std::int64_t> number = engine::parse_id(*text);
  if (!number) {
    throw InputError("--" + text_.name() + " " + engine::quoted_excerpt(*text) +
                     " is not in the graph, whose ids are plain whole numbers");
  }
  return *number;
}

std::optional<Vertex> VertexParameter::own() const {
  const engine::Partition& partition = graph_->partition();
  if (partition.owner_of_id(id()) != job().worker()) return std::nullopt;
  if (const std::optional<Vertex> vertex = partition.find(id())) return vertex;
  throw InputError("--" + text_.name() + " " + std::to_string(id()) + " is not in the graph");
}

}  // namespace understudy
