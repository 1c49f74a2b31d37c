// Sparse matrices in the coordinate form of Matrix Market.
#pragma once

#include <cstddef>
#include <string>

#include "understudy/input_data.hpp"

namespace understudy::engine {

/// See `Input::sparse_matrix`. A row's entries may be anywhere in the file, so it reads them all.
SparseMatrix read_matrix_market(const std::string& path, std::size_t part, std::size_t parts);

}  // namespace understudy::engine
