#include "graph/graph_input.hpp"

#include <atomic>
#include <filesystem>
#include <limits>
#include <memory>

#include "understudy/detail/parallel.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

// The edges of a piece stay in the cache until they are taken.
constexpr std::size_t kPieceBytes = std::size_t{64} << 10;
constexpr std::size_t kPiecesPerTask = 16;
constexpr std::size_t kNoLine = std::numeric_limits<std::size_t>::max();

void lower_to(std::atomic<std::size_t>& least, std::size_t value) {
  for (std::size_t old = least; value < old && !least.compare_exchange_weak(old, value);) {
  }
}

}  // namespace

GraphInput::GraphInput(const GraphOptions& options)
    : edges(options.path, options.columns, options.needs), needs(options.needs) {
  if (!needs.in_edges && !needs.out_edges) {
    throw FatalError("the job's needs() asks for neither in-edges nor out-edges");
  }
  needs.undirected = needs.undirected || options.undirected || edges.declares_undirected();
  if (options.multigraph) {
    needs.self_loops = true;
    needs.repeats = GraphNeeds::kKeepRepeats;
  }
  const std::optional<std::string> path = vertex_list_path(options.path);
  if (path && std::filesystem::exists(*path)) vertices.emplace(*path, Columns{0, 0});
}

std::optional<std::size_t> read_in_pieces(const EdgeList& list, std::string_view lines,
                                          const TakeEdges& take) {
  const std::size_t pieces = detail::chunk_count(lines.size(), kPieceBytes);
  std::atomic<std::size_t> bad_line = kNoLine;
  detail::parallel_chunks(pieces, kPiecesPerTask, [&](std::size_t begin, std::size_t end) {
    constexpr std::size_t kMost = EdgeList::most_edges(kPieceBytes);
    const auto edges = std::make_unique_for_overwrite<IdEdge[]>(kMost);
    std::vector<double> weights(list.weighted() ? kMost : 0);
    for (std::size_t index = begin; index < end; ++index) {
      const std::string_view piece = share_of_lines(lines, index, pieces);
      if (static_cast<std::size_t>(piece.data() - list.body().data()) > bad_line) return;
      const EdgeList::Parsed parsed = list.parse(piece, edges.get(), weights.data());
      lower_to(bad_line, parsed.bad_line.value_or(kNoLine));
      take({edges.get(), parsed.edges}, {weights.data(), list.weighted() ? parsed.edges : 0});
    }
  });
  return bad_line == kNoLine ? std::nullopt : std::optional(bad_line.load());
}

}  // namespace understudy::engine
