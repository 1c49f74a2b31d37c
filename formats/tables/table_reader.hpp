// Reads one worker's share of the rows of a table or a sparse matrix. It needs no other worker, so
// a restarted worker can read its share alone.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bytes/content.hpp"
#include "understudy/input_data.hpp"

namespace understudy::engine {

template <class Data>
struct Described {
  Data data;
  std::string form;  ///< How the file was read, in a few words.
};

/// See `Input::table`. It parses only its share, and skims the other lines to count the rows,
/// unless bad ones may be skipped.
Described<Table> read_table(const Content& content, std::string_view label, std::size_t part,
                            std::size_t parts);

/// The values of the --id column for the same share.
std::vector<std::string> read_row_ids(const Content& content, std::string_view label,
                                      std::size_t part, std::size_t parts);

/// Implements both of the above for a NumPy array.
Described<Table> read_numpy_table(const Content& content, std::string_view label, std::size_t part,
                                  std::size_t parts, std::vector<std::string>* ids = nullptr);

/// See `Input::sparse_matrix`. A row's entries may be anywhere in the file, so it reads them all.
Described<SparseMatrix> read_sparse_matrix(const Content& content, std::size_t part,
                                           std::size_t parts);

}  // namespace understudy::engine
