#include "graph/graph.hpp"

#include <utility>

#include "formats/text/text_lines.hpp"
#include "graph/load/edge_columns.hpp"
#include "graph/stored_field.hpp"
#include "understudy/detail/vertex_graph.hpp"

namespace understudy::engine {
namespace {

std::vector<std::string> companions(const std::string& path) {
  const std::optional<std::string> vertices = vertex_list_path(path);
  return vertices ? std::vector{*vertices} : std::vector<std::string>{};
}

}  // namespace

Graph::Graph(Job* job)
    : Member(job, "<graph>"),
      input_(job, "graph", "An edge list, or a Matrix Market, METIS, DIMACS or .npy file"),
      undirected_(job, "undirected", false, "Let every edge lead both ways"),
      multigraph_(job, "multigraph", false, "Keep repeated edges and self-loops") {
  input_.set_companions(companions);
  const auto declare = [&]<class Field>(const std::string& name, Field& field) {
    states_.push_back(std::make_unique<StoredField<Field, true>>(job, "graph " + name, field));
  };
  declare("counts", partition_.counts);
  Partition::for_each_array(partition_, declare);
}

GraphOptions Graph::options(const GraphNeeds& needs) const {
  GraphOptions options{.path = input_.location(),
                       .setup = input_.setup(),
                       .undirected = *undirected_,
                       .multigraph = *multigraph_,
                       .needs = needs};
  if (!detail::JobAccess::all<detail::VertexGraph>(job()).empty()) {
    options.needs.in_edges = options.needs.out_edges = true;
  }
  return options;
}

void Graph::build(const GraphNeeds& needs,
                  const std::function<Partition(const GraphOptions&)>& load) {
  GraphOptions reading = options(needs);
  const std::vector<EdgeColumn*> columns = detail::JobAccess::all<EdgeColumn>(job());
  for (const EdgeColumn* column : columns) {
    reading.further.push_back({*column->column_, column->column_.name()});
  }
  partition_ = load(reading);
  ghost_lists_ = {};
  pull_layout_.reset();
  device_layout_.reset();
  out_weight_sums_.reset();
  if (columns.empty()) return;

  reading.wants_offsets = true;
  std::vector<EdgeValues> values = read_edge_columns(reading, partition_, load(reading));
  for (std::size_t at = 0; at < columns.size(); ++at) {
    columns[at]->in_.set(std::move(values[at].in));
    columns[at]->out_.set(std::move(values[at].out));
  }
}

std::int64_t Graph::first_id_from(std::string_view text) const {
  const detail::IdTexts texts = partition_.texts();
  const auto id_at = [&](const std::uint64_t& offset) {
    return detail::IdTexts::kFirst + (&offset - texts.offsets.data());
  };
  const auto is_before = [&](const std::uint64_t& offset) {
    return texts.of(id_at(offset)) < text;
  };
  return id_at(*std::partition_point(texts.offsets.begin(), texts.offsets.end() - 1, is_before));
}

std::optional<std::int64_t> Graph::find_id(std::string_view text) const {
  const detail::IdTexts texts = partition_.texts();
  if (texts.empty()) return parse_id(text);
  const std::int64_t id = first_id_from(text);
  return texts.has(id) && texts.of(id) == text ? std::optional(id) : std::nullopt;
}

const PullLayout& Graph::pull_layout() {
  if (pull_layout_) return *pull_layout_;
  const Grouped<std::uint32_t>& edges = partition_.in_edges;
  return pull_layout_.emplace(CsrView{edges.offsets, edges.items}, partition_.source_uses);
}

// The edges go to the device only for as long as it takes to lay them out there.
const DeviceLayout& Graph::device_layout() {
  if (device_layout_) return *device_layout_;
  const DeviceArray<std::uint64_t> offsets(partition_.in_edges.offsets);
  const DeviceArray<std::uint32_t> ends(partition_.in_edges.items);
  const DeviceArray<std::byte> weights(partition_.in_weights);
  const std::size_t width = partition_.in_rows().weights.width();
  const DeviceArray<std::uint32_t> uses(partition_.source_uses);
  return device_layout_.emplace(current_gpu()->kernels().lay_out(
      {offsets.read().data(), ends.read().data(), {weights.read().data(), width}},
      partition_.ids.size(), uses.read()));
}

const Array<double>& Graph::out_weight_sums() {
  if (out_weight_sums_) return *out_weight_sums_;
  Array<double>& sums = out_weight_sums_.emplace(partition_.ids.size());
  for_each_index(sums.size(), [&, rows = partition_.out_rows()](std::size_t vertex) {
    for (std::uint64_t edge = rows.offsets[vertex]; edge < rows.offsets[vertex + 1]; ++edge) {
      sums[vertex] += rows.weights[edge];
    }
  });
  return sums;
}

void Graph::before_superstep(Step& step) {
  detail::OutputAccess::set_id_texts(step.snapshot(), partition_.texts());
}

void Graph::before_finish(Output& output) {
  detail::OutputAccess::set_id_texts(output, partition_.texts());
  const GraphCounts& counts = partition_.counts;
  output.result("vertices", static_cast<double>(counts.vertices));
  output.result("edges", static_cast<double>(counts.edges));
  output.result("repeated_edges", static_cast<double>(counts.repeated_edges));
  output.result("self_loops", static_cast<double>(counts.self_loops));
}

}  // namespace understudy::engine
