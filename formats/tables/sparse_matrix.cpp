#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "formats/graphs/graph_files.hpp"
#include "formats/graphs/matrix_market_dimacs.hpp"
#include "formats/tables/table_reader.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {

Described<SparseMatrix> read_sparse_matrix(const Content& content, std::size_t part,
                                           std::size_t parts) {
  if (content.columns() != nullptr)
    content.refuse("this is a table of columns, but the job reads a Matrix Market file");
  if (content.bytes().empty()) content.refuse("the file is empty");
  const EntryForm form = read_matrix_market_header(content);
  if (form.symmetry == EntryForm::kSkew && form.values == 0)
    content.refuse("a pattern cannot be skew-symmetric");
  const EntryList reader(content, {.weights = form.values != 0, .negative_weights = true}, form);
  const std::size_t first = share_start(form.rows, part, parts);
  SparseMatrix matrix{
      .shape = {share_start(form.rows, part + 1, parts) - first, first, form.rows, form.columns}};

  std::mutex mutex;
  std::map<std::size_t, std::vector<SparseMatrix::Entry>> by_offset;
  const auto keep_own = [&](const EdgeBatch& batch) {
    std::vector<SparseMatrix::Entry> own;
    for (std::size_t index = 0; index < batch.size; ++index) {
      const std::size_t row = batch.edges[index].source - 1;
      const std::size_t column = batch.edges[index].target - 1;
      const double value = reader.weighted() ? batch.weights[index] : 1;
      if (row - first < matrix.shape.rows) own.push_back({row, column, value});
      if (form.symmetry == EntryForm::kSymmetric && row != column &&
          column - first < matrix.shape.rows) {
        own.push_back({column, row, value});
      }
    }
    const std::scoped_lock lock(mutex);
    by_offset[batch.offset] = std::move(own);
  };
  std::vector<std::uint64_t> bad;
  check_findings(reader, {}, read_in_pieces(reader, reader.body(), {}, keep_own, &bad));
  list_bad_records(reader, {}, bad);

  for (; !by_offset.empty(); by_offset.erase(by_offset.begin())) {
    std::ranges::copy(by_offset.begin()->second, std::back_inserter(matrix.entries));
  }
  std::ranges::stable_sort(matrix.entries, [](const auto& a, const auto& b) {
    return std::tie(a.row, a.column) < std::tie(b.row, b.column);
  });
  return {std::move(matrix), form.description};
}

}  // namespace understudy::engine
