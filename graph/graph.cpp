#include "graph/graph.hpp"

#include <algorithm>
#include <utility>

#include "understudy/detail/vertex_graph.hpp"

namespace understudy::engine {
namespace {

template <class T>
std::span<T> elements(Array<T>& array) {
  return array;
}
std::span<GraphCounts> elements(GraphCounts& counts) { return {&counts, 1}; }

// Declares one field of the partition as constant state.
template <class Field>
class StoredField final : public detail::StateBase {
 public:
  StoredField(Job* job, const std::string& name, Field& field)
      : StateBase(job, "<graph " + name + ">"), field_(field) {}

 private:
  bool is_constant() const override { return true; }
  std::span<const std::byte> save() const override { return std::as_bytes(elements(field_)); }

  void restore(std::span<const std::byte> bytes) override {
    if constexpr (requires { field_.size(); }) field_ = Field(bytes.size() / sizeof field_[0]);
    const std::span<std::byte> target = std::as_writable_bytes(elements(field_));
    if (target.size() != bytes.size()) {
      throw FatalError("the stored state '" + name() + "' has the wrong size");
    }
    std::ranges::copy(bytes, target.begin());
  }

  Field& field_;
};

std::vector<std::string> companions(const std::string& path) {
  const std::optional<std::string> vertices = vertex_list_path(path);
  return vertices ? std::vector{*vertices} : std::vector<std::string>{};
}

}  // namespace

Graph::Graph(Job* job)
    : Member(job, "<graph>"),
      input_(job, "graph", "An edge list: the ids of a source and a target on each line",
             companions),
      undirected_(job, "undirected", false, "Let every edge lead both ways"),
      multigraph_(job, "multigraph", false, "Keep repeated edges and self-loops"),
      columns_(job, "columns", std::nullopt,
               "The columns of source, target and any weight, such as 2,3") {
  const auto declare = [&]<class Field>(const std::string& name, Field& field) {
    states_.push_back(std::make_unique<StoredField<Field>>(job, name, field));
  };
  declare("counts", partition_.counts);
  Partition::for_each_array(partition_, declare);
}

GraphOptions Graph::options(const GraphNeeds& needs) const {
  GraphOptions options{.path = input_.path(),
                       .undirected = *undirected_,
                       .multigraph = *multigraph_,
                       .needs = needs};
  if (!detail::JobAccess::all<detail::VertexGraph>(job()).empty()) {
    options.needs.in_edges = options.needs.out_edges = true;
  }
  if (const std::optional<std::string>& columns = *columns_) {
    options.columns = parse_columns(*columns);
  }
  return options;
}

void Graph::set_partition(Partition partition) {
  partition_ = std::move(partition);
  pull_layout_.reset();
}

const PullLayout& Graph::pull_layout() {
  if (pull_layout_) return *pull_layout_;
  const Grouped<std::uint32_t>& edges = partition_.in_edges;
  return pull_layout_.emplace(CsrView{edges.offsets, edges.items}, partition_.source_uses);
}

void Graph::before_finish(Output& output) {
  const GraphCounts& counts = partition_.counts;
  output.result("vertices", static_cast<double>(counts.vertices));
  output.result("edges", static_cast<double>(counts.edges));
  output.result("repeated_edges", static_cast<double>(counts.repeated_edges));
  output.result("self_loops", static_cast<double>(counts.self_loops));
}

}  // namespace understudy::engine
