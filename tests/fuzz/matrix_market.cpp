#include "tests/fuzz/readers.hpp"

void understudy::testing::fuzz(std::string_view input) {
  const Reading reading(
      input, engine::Format::kMatrixMarket,
      "%%MatrixMarket matrix coordinate real symmetric\n% note\n9 9 9\n1 1 0.5000\n2 1 1.0000\n3 1 "
      "2.0000\n4 1 3.0000\n5 2 4.0000\n6 3 5.0000\n7 4 6.0000\n8 5 7.0000\n9 9 8.0000\n");
  reading.check_graph();
  try {
    const SparseMatrix share =
        read_sparse_matrix(engine::Content(reading.source, reading.bytes()), 1, reading.parts).data;
    for (const SparseMatrix::Entry& entry : share.entries) {
      require(entry.row - share.shape.first_row < share.shape.rows &&
                  entry.column < share.shape.columns,
              "an entry is within its share");
    }
  } catch (const InputError&) {
    // A refusal is a right answer.
  }
}
