#include "graph/load/graph_input.hpp"

#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

GraphNeeds requested_needs(const GraphOptions& options) {
  GraphNeeds needs = options.needs;
  if (!needs.in_edges && !needs.out_edges) {
    throw FatalError("the job's needs() asks for neither in-edges nor out-edges");
  }
  const ReadOptions reading = parse_read_options(options.setup.options);
  if (options.undirected && reading.directed)
    throw InputError("--directed and --undirected exclude each other");
  needs.undirected = needs.undirected || options.undirected;
  needs.self_loops = reading.self_loops.value_or(needs.self_loops || options.multigraph);
  needs.repeats =
      reading.repeats.value_or(options.multigraph ? GraphNeeds::kKeepRepeats : needs.repeats);
  return needs;
}

Source source_of(const GraphOptions& options) {
  Source source = make_source(options.path, options.setup);
  source.options.further = options.further;
  source.options.wants_offsets = options.wants_offsets;
  return source;
}

}  // namespace

GraphInput::GraphInput(const GraphOptions& options)
    : needs(requested_needs(options)), files(source_of(options), needs) {
  needs.undirected = needs.undirected || files.edges().declares_undirected();
  if (!options.wants_offsets) return;
  needs.weights = true;
  needs.repeats = GraphNeeds::kKeepRepeats;
}

}  // namespace understudy::engine
