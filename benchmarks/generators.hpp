// Seeded graphs, written as edge lists. A file's bytes do not depend on the number of threads.
// With `weights`, each line ends in a whole number from 1 to 255.
#pragma once

#include <cstdint>
#include <string>

namespace understudy::benchmarks {

/// The Kronecker graph of Graph500: `edge_factor` times 2^`scale` lines over 2^`scale` ids, which
/// are shuffled. It has repeats and self-loops, and many ids have no edge.
void write_kronecker(const std::string& path, unsigned scale, unsigned edge_factor,
                     std::uint64_t seed, bool weights);

/// A square grid, numbered row by row, with each edge listed once.
void write_grid(const std::string& path, std::uint32_t side, bool weights);

}  // namespace understudy::benchmarks
