// The benchmarks' own copy of a graph. It shares no code with the product's reader or loader.
#pragma once

#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace understudy::benchmarks {

/// For each vertex, the other ends of its edges, in order.
struct Adjacency {
  std::span<const std::uint32_t> operator[](std::size_t v) const {
    return {ends.data() + offsets[v], ends.data() + offsets[v + 1]};
  }

  std::vector<std::uint64_t> offsets;
  std::vector<std::uint32_t> ends;
  std::vector<std::uint32_t> weights;  ///< Empty if the file has none.
};

class PlainGraph {
 public:
  /// Reads ids and whole weights, as the generators write them, and drops repeats and self-loops.
  PlainGraph(const std::string& path, bool directed);

  bool directed() const { return directed_; }
  std::size_t vertices() const { return ids_.size(); }
  std::size_t edges() const { return out_.ends.size() / (directed_ ? 1 : 2); }
  std::uint64_t id(std::size_t v) const { return ids_[v]; }
  const Adjacency& out() const { return out_; }
  const Adjacency& in() const { return directed_ ? in_ : out_; }
  /// Where searches start: the first vertex with two edges out or more, or else the first.
  std::uint32_t source() const;

  // For programs that would not merge repeats.
  void write_vertices(std::ostream& file) const;
  void write_edges(std::ostream& file, bool weights) const;

  /// Throws unless the file has each vertex's value, to within a relative 1e-9.
  void check(const std::string& result_path, std::span<const double> values) const;

 private:
  bool directed_;
  std::vector<std::uint64_t> ids_;
  Adjacency out_;
  Adjacency in_;
};

}  // namespace understudy::benchmarks
