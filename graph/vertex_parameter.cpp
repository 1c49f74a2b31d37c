#include "understudy/vertex_parameter.hpp"

#include <algorithm>
#include <utility>

#include "formats/text/text_lines.hpp"
#include "graph/graph.hpp"

namespace understudy {

VertexParameter::VertexParameter(GraphActor* job, const std::string& name, std::string help)
    : Member(job, "<vertex " + name + ">"),
      graph_(engine::Graph::of(job)),
      text_(job, name, std::nullopt, std::move(help)) {}

const std::string& VertexParameter::text() const {
  if (!*text_) throw InputError("the job needs --" + text_.name() + " with the id of a vertex");
  return **text_;
}

std::int64_t VertexParameter::find_id() const {
  const engine::Partition& partition = graph_->partition();
  const detail::IdTexts texts = partition.texts();
  const std::string given = "--" + text_.name() + " " + engine::quoted_excerpt(text());
  if (texts.empty()) {
    if (const std::optional<std::int64_t> number = engine::parse_id(text())) return *number;
    throw InputError(given + " is not in the graph, whose ids are plain whole numbers");
  }
  const auto id_at = [&](const std::uint64_t& offset) {
    return detail::IdTexts::kFirst + (&offset - texts.offsets.data());
  };
  const auto is_before = [&](const std::uint64_t& offset) {
    return texts.of(id_at(offset)) < text();
  };
  const std::int64_t id =
      id_at(*std::partition_point(texts.offsets.begin(), texts.offsets.end() - 1, is_before));
  if (texts.has(id) && texts.of(id) == text()) return id;
  throw InputError(given + " is not in the graph, whose ids are text such as " +
                   engine::quoted_excerpt(texts.of(texts.has(id) ? id : id - 1)));
}

std::optional<Vertex> VertexParameter::own() const {
  const engine::Partition& partition = graph_->partition();
  const std::int64_t id = find_id();
  if (partition.owner_of_id(id) != job().worker()) return std::nullopt;
  if (const std::optional<Vertex> vertex = partition.find(id)) return vertex;
  throw InputError("--" + text_.name() + " " + text() + " is not in the graph");
}

void VertexParameter::before_prepare() {
  own();
  id_ = find_id();
}

}  // namespace understudy
