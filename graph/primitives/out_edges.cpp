#include "understudy/out_edges.hpp"

#include <vector>

#include "kernels/device.hpp"

namespace understudy {

void OutEdges::write_to(Output& output) const {
  using engine::for_hooks;
  if (engine::current_gpu() != nullptr) {
    const OutEdges on_host({for_hooks(rows_.offsets),
                            for_hooks(rows_.ends),
                            {for_hooks(rows_.weights.address()), rows_.weights.width()}},
                           for_hooks(known_ids_), {for_hooks(ids_.data()), ids_.size()},
                           undirected_);
    const engine::DeviceScope scope(nullptr);
    return on_host.write_to(output);
  }
  constexpr std::size_t kRows = std::size_t{1} << 16;
  std::vector<std::int64_t> sources;
  std::vector<std::int64_t> targets;
  std::vector<double> weights;
  for (const char* column : {"source", "target"}) output.holds_ids(column);
  const auto flush = [&] {
    if (rows_.weights) {
      output.write({{"source", sources}, {"target", targets}, {"weight", weights}});
    } else {
      output.write({{"source", sources}, {"target", targets}});
    }
    sources.clear();
    targets.clear();
    weights.clear();
  };
  for (Vertex v = 0; v < ids_.size(); ++v) {
    for (std::size_t edge = 0; edge < count(v); ++edge) {
      if (undirected_ && target(v, edge) < ids_[v]) continue;
      sources.push_back(ids_[v]);
      targets.push_back(target(v, edge));
      weights.push_back(weight(v, edge));
    }
    if (sources.size() >= kRows) flush();
  }
  flush();
}

}  // namespace understudy
