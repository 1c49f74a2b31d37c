// The benchmarks' own copy of a graph. It shares no code with the product's reader or loader.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace understudy::benchmarks {

struct PlainGraph {
  /// Reads small ids and weights, as the generators write them, as an undirected simple graph.
  explicit PlainGraph(const std::string& path);

  std::size_t vertices() const { return ids.size(); }
  std::size_t edges() const { return ends.size() / 2; }
  std::span<const std::uint32_t> neighbours(std::size_t v) const {
    return {ends.data() + offsets[v], ends.data() + offsets[v + 1]};
  }
  /// Where searches start: the first vertex with two neighbours or more, or else the first.
  std::uint32_t source() const;

  /// Writes each id, and each edge once, for a program that would not merge repeats.
  void write(const std::string& vertex_path, const std::string& edge_path) const;

  /// Throws unless the file has each vertex's value, to within a relative 1e-9.
  void check(const std::string& result_path, std::span<const double> values) const;

  std::vector<std::uint32_t> ids;
  std::vector<std::uint64_t> offsets;
  std::vector<std::uint32_t> ends;
  std::vector<std::uint32_t> weights;  ///< Empty if the file has none.
};

}  // namespace understudy::benchmarks
