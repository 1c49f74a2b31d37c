#include "graph/graph_input.hpp"

#include "understudy/errors.hpp"

namespace understudy::engine {

GraphInput::GraphInput(const GraphOptions& options)
    : files(make_source(options.path, options.setup), options.needs), needs(options.needs) {
  if (!needs.in_edges && !needs.out_edges) {
    throw FatalError("the job's needs() asks for neither in-edges nor out-edges");
  }
  needs.undirected = needs.undirected || options.undirected || files.edges().declares_undirected();
  if (options.multigraph) {
    needs.self_loops = true;
    needs.repeats = GraphNeeds::kKeepRepeats;
  }
}

}  // namespace understudy::engine
