#include "graph/load/memory_estimate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/process/memory_need.hpp"
#include "graph/load/partition_builder.hpp"

namespace understudy::engine {
namespace {

// No format lists an edge in fewer bytes, so a small file needs no sample.
constexpr double kLeastBytesPerListedEdge = 2;
// The sample may have shorter lines than the rest of the file, or more self-loops.
constexpr double kSampleMargin = 0.8;
// For the vertices, the logs and the job's state, as measured on graphs with 16 edges a vertex.
constexpr double kWholeRunPerEdgeByte = 1.5;

}  // namespace

// An edge is first held as it was read, with its weight as a double, and then in one or two rows.
// At best the first copy is freed as fast as the rows grow, and their weights take one byte.
void require_memory_for(const GraphInput& input, int workers) {
  const GraphNeeds& needs = input.needs;
  const double rows =
      needs.undirected || (stores_in_edges(needs) && stores_out_edges(needs)) ? 2 : 1;
  const double weights = needs.weights ? 1 : 0;
  const double listed = sizeof(Edge) + weights * sizeof(double);
  const double least = std::max(listed, rows * (sizeof(Vertex) + weights));
  const double both = listed + rows * (sizeof(Vertex) + weights * sizeof(double));

  const GraphReader& reader = input.files.edges();
  const double most_edges = static_cast<double>(reader.plain_bytes()) / kLeastBytesPerListedEdge;
  if (most_edges * least / workers <= most_bytes_of_worker()) return;
  const double edges = input.files.estimate_edges();
  require_memory(
      fmt::format("{}, with about {:.0f} million edges,", reader.content().name(), edges / 1e6),
      {kSampleMargin * edges * least / workers, kWholeRunPerEdgeByte * edges * both / workers});
}

}  // namespace understudy::engine
