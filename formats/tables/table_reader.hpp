// Reads one worker's share of the rows of a table or a sparse matrix. It needs no other worker, so
// a restarted worker can read its share alone.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bytes/content.hpp"
#include "understudy/table_rows.hpp"

namespace understudy::engine {

template <class Data>
struct Described {
  Data data;
  std::string form;  ///< How the file was read, in a few words.
};

/// See `Input::rows`. It parses only its share, and learns how many rows the others have: see
/// row_counts.hpp.
template <class T>
Described<TableRows<T>> read_rows(const Content& content, const RowOptions& options,
                                  std::size_t part, std::size_t parts);

/// See `Input::table`.
Described<Table> read_table(const Content& content, std::string_view label, std::size_t part,
                            std::size_t parts);

/// The values of the --id column for the same share.
std::vector<std::string> read_row_ids(const Content& content, const RowOptions& options,
                                      std::size_t part, std::size_t parts);

/// Implements `read_rows` and `read_row_ids` for a NumPy array.
template <class T>
Described<TableRows<T>> read_numpy_table(const Content& content, const RowOptions& options,
                                         std::size_t part, std::size_t parts,
                                         std::vector<std::string>* ids = nullptr);

/// The same for typed columns and Parquet.
template <class T>
Described<TableRows<T>> read_column_table(const Content& content, const RowOptions& options,
                                          std::size_t part, std::size_t parts,
                                          std::vector<std::string>* ids = nullptr);

/// Throws InputError if this host's workers cannot hold their `parts` of a table's `bytes`.
void require_memory_for_table(const Content& content, double bytes, std::size_t parts);

/// Whether a sparse table may be held with its zeros. A small file could ask for any memory.
bool fits_with_zeros(const Content& content, std::size_t rows, std::size_t columns);

/// See `Input::saved_table`.
SavedTable read_saved_table(const Content& content);

/// See `Input::sparse_matrix`. A row's entries may be anywhere in the file, so it reads them all.
Described<SparseMatrix> read_sparse_matrix(const Content& content, std::size_t part,
                                           std::size_t parts);

}  // namespace understudy::engine
