#include "understudy/vertex_parameter.hpp"

#include <algorithm>
#include <utility>

#include "formats/text/records.hpp"
#include "graph/graph.hpp"

namespace understudy {
namespace {

std::int64_t id_in_option(const engine::Graph& graph, const std::string& option,
                          const std::string& text) {
  if (const std::optional<std::int64_t> id = graph.find_id(text)) return *id;
  const std::string lead =
      "--" + option + " " + engine::quoted_excerpt(text) + " is not in the graph, whose ids are ";
  const detail::IdTexts texts = graph.partition().texts();
  if (texts.empty()) throw InputError(lead + "plain whole numbers");
  const std::int64_t near = graph.first_id_from(text);
  throw InputError(lead + "text such as " +
                   engine::quoted_excerpt(texts.of(texts.has(near) ? near : near - 1)));
}

// Only the worker that should have the vertex can tell that it is missing.
std::optional<Vertex> own_vertex(const engine::Partition& partition, int worker,
                                 const std::string& option, std::int64_t id) {
  if (partition.owner_of_id(id) != worker) return std::nullopt;
  if (const std::optional<Vertex> vertex = partition.find(id)) return vertex;
  throw InputError("--" + option + " " + partition.id_text(id) + " is not in the graph");
}

}  // namespace

VertexParameter::VertexParameter(GraphActor* job, const std::string& name, std::string help,
                                 Need need)
    : Member(job, "<vertex " + name + ">"),
      graph_(engine::Graph::of(job)),
      text_(job, name, std::nullopt, std::move(help)),
      need_(need) {}

void VertexParameter::check_given() const {
  if (given() || need_ == kOptional) return;
  throw InputError("the job needs --" + text_.name() + " with the id of a vertex");
}

std::optional<Vertex> VertexParameter::own() const {
  check_given();
  if (!given()) return std::nullopt;
  return own_vertex(graph_->partition(), job().worker(), text_.name(),
                    id_in_option(*graph_, text_.name(), **text_));
}

void VertexParameter::before_prepare() {
  own();
  if (given()) id_ = id_in_option(*graph_, text_.name(), **text_);
}

VertexListParameter::VertexListParameter(GraphActor* job, const std::string& name, std::string help)
    : Member(job, "<vertices " + name + ">"),
      graph_(engine::Graph::of(job)),
      text_(job, name, std::nullopt, std::move(help)) {}

std::vector<std::int64_t> VertexListParameter::ids() const {
  if (!given()) return {};
  std::vector<std::int64_t> ids;
  const engine::Syntax syntax{.comment_marks = ""};
  for (engine::Records list(**text_, syntax); list.next();) {
    for (const engine::Field& field : list.fields()) {
      ids.push_back(id_in_option(*graph_, text_.name(), field.value()));
    }
  }
  if (ids.empty()) throw InputError("--" + text_.name() + " needs ids, separated by commas");
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

std::vector<Vertex> VertexListParameter::own() const {
  std::vector<Vertex> vertices;
  for (const std::int64_t id : ids()) {
    const auto vertex = own_vertex(graph_->partition(), job().worker(), text_.name(), id);
    if (vertex) vertices.push_back(*vertex);
  }
  return vertices;
}

}  // namespace understudy
