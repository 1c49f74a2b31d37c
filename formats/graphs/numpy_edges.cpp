#include "formats/graphs/numpy_edges.hpp"

#include <fmt/core.h>

#include "formats/bytes/numpy_array.hpp"
#include "formats/graphs/edge_column_names.hpp"

namespace understudy::engine {
namespace {

// Its offsets count edges.
class NumpyEdges final : public GraphReader {
 public:
  NumpyEdges(const Content& content, const GraphNeeds& needs)
      : GraphReader(content, needs), array_(content) {
    if (array_.names().empty() && content.options().columns.empty()) choose_axis();
    if (array_.columns() < 2)
      content.refuse(describe() + " is no list of edges, which has two columns or more");
    columns_ = choose_columns(content, array_.names(), array_.columns(), weighted(), std::nullopt);
    if (weighted() && columns_.weight >= array_.columns()) {
      content.refuse("the job needs weights, but " + describe() + " has no column for them");
    }
    array_.fit_to(content);
    set_body(Piece{0, array_.rows()});
  }

  std::size_t record_start(const Piece& /*within*/, std::size_t offset,
                           const GraphRules& /*rules*/) const override {
    return offset;
  }
  std::size_t most_edges(const Piece& piece) const override { return piece.size(); }
  std::string describe() const override { return array_.describe(); }

 private:
  // PyTorch Geometric keeps the sources in one row and the targets in another.
  void choose_axis() {
    const std::size_t rows = array_.rows();
    const std::size_t columns = array_.columns();
    if (rows == 2 && columns > 3) return array_.transpose();
    if ((rows == 2 && columns == 3) || (columns > 3 && rows <= columns)) {
      content().refuse(describe() +
                       " may be a dense matrix, or have its edges in columns; if each row is one "
                       "edge, add --columns 1,2");
    }
  }

  void read(const Piece& piece, const GraphRules& /*rules*/, EdgeBatch& batch) const override {
    for (std::size_t row = piece.begin; row < piece.end; ++row) {
      if (auto fault = read_edge(row, batch)) batch.add_bad(row, std::move(*fault));
    }
    batch.findings.records = piece.size();
  }

  std::optional<std::string> read_edge(std::size_t row, EdgeBatch& batch) const {
    const std::array ids{array_.whole(row, columns_.ends[0]), array_.whole(row, columns_.ends[1])};
    if (!ids[0] || !ids[1]) {
      const std::size_t column = columns_.ends[ids[0] ? 1 : 0];
      return fmt::format(
          "{} in column {} is no id: it must be a 64-bit integer that its type holds exactly",
          array_.text(row, column), column + 1);
    }
    const char* cause =
        weighted() ? accept_weight(array_.number(row, columns_.weight), batch.weights[batch.size])
                   : nullptr;
    if (cause != nullptr)
      return fmt::format("the weight {} {}", array_.text(row, columns_.weight), cause);
    batch.edges[batch.size++] = {*ids[0], *ids[1]};
    return std::nullopt;
  }

  NumpyArray array_;
  EdgeColumns columns_;
};

}  // namespace

std::unique_ptr<GraphReader> make_numpy_reader(const Content& content, const GraphNeeds& needs) {
  return std::make_unique<NumpyEdges>(content, needs);
}

}  // namespace understudy::engine
