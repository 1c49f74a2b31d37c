#include "graph/graph.hpp"

#include <numeric>
#include <utility>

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
  GraphOptions options{.path = input_.path(),
                       .setup = input_.setup(),
                       .undirected = *undirected_,
                       .multigraph = *multigraph_,
                       .needs = needs};
  if (!detail::JobAccess::all<detail::VertexGraph>(job()).empty()) {
    options.needs.in_edges = options.needs.out_edges = true;
  }
  return options;
}

void Graph::set_partition(Partition partition) {
  partition_ = std::move(partition);
  pull_layout_.reset();
  device_layout_.reset();
  out_weight_sums_.reset();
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
  const DeviceArray<double> weights(partition_.in_weights);
  const DeviceArray<std::uint32_t> uses(partition_.source_uses);
  return device_layout_.emplace(current_gpu()->kernels().lay_out(
      {offsets.read().data(), ends.read().data(), weights.read().data()}, partition_.ids.size(),
      uses.read()));
}

const Array<double>& Graph::out_weight_sums() {
  if (out_weight_sums_) return *out_weight_sums_;
  Array<double>& sums = out_weight_sums_.emplace(partition_.ids.size());
  for_each_index(sums.size(), [&, rows = partition_.out_rows()](std::size_t vertex) {
    sums[vertex] = std::accumulate(rows.weights + rows.offsets[vertex],
                                   rows.weights + rows.offsets[vertex + 1], 0.0);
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
