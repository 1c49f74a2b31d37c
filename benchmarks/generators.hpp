// Generates random graphs and tables. The output depends on the seed, not on threads or machine.
//
// A graph is an edge list with one "source target" per line. With `weights`, each line ends in a
// whole number from 1 to 255. With `sparse_ids`, the same graph's ids are spread over 63 bits.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "formats/bytes/byte_stream.hpp"

namespace understudy::benchmarks {

inline constexpr unsigned kMostScale = 30;
inline constexpr std::uint32_t kMostSide = 60'000;
inline constexpr std::uint32_t kMostColumns = 100'000;
inline constexpr std::uint32_t kMostClusters = 1'000'000;
/// The limit on a graph's edges and on a table's cells.
inline constexpr std::uint64_t kMostItems = 100'000'000'000;

/// The graph of Graph500: `edge_factor` times 2^`scale` lines over 2^`scale` ids, which are
/// shuffled. It has repeats and self-loops, and many ids have no edge.
struct Kronecker {
  unsigned scale = 16;
  unsigned edge_factor = 16;
  std::uint64_t seed = 1;
  bool weights = false;
  bool sparse_ids = false;
};

/// Both ends of each edge are drawn evenly from all vertices, of which there are at most 2^32.
struct Uniform {
  std::uint64_t vertices = 1 << 16;
  std::uint64_t edges = 1 << 20;
  std::uint64_t seed = 1;
  bool weights = false;
  bool sparse_ids = false;
};

/// A square grid, numbered row by row, with each edge listed once. The seed is for the weights.
struct Grid {
  std::uint32_t side = 256;
  std::uint64_t seed = 1;
  bool weights = false;
};

/// Points with four decimal places, so that CSV and .npy hold the same doubles.
struct Table {
  std::uint64_t rows = 100'000;
  std::uint32_t columns = 8;
  /// With 0, the points fill the unit cube evenly. Otherwise they lie in bell curves with a
  /// deviation of 0.05, around this many centres in the cube.
  std::uint32_t clusters = 0;
  std::uint64_t seed = 1;
  /// A last column of 0 or 1: whether the point's cluster has an odd number, or, without clusters,
  /// its side of a blurred plane through the middle of the cube.
  bool label = false;
  bool numpy = false;  ///< An array of doubles, in place of CSV with the header "x1,x2,...,label".
};

using Recipe = std::variant<Kronecker, Uniform, Grid, Table>;

/// Gives the bytes to `sink` in their order, on any thread. The sink may throw to stop the work,
/// so it is also called with no bytes during a long preparation.
void generate(const Recipe& recipe, const engine::ByteSink& sink);

/// The file appears whole or not at all. Throws FatalError.
void generate_file(const Recipe& recipe, const std::string& path);

}  // namespace understudy::benchmarks
