// The baseline: PageRank in doubles as a threaded pull over plain CSR. It shares no code with the
// product's reader, loader or kernel, so it also checks their result.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace understudy::benchmarks {

class PlainPageRank {
 public:
  /// Reads pairs of small ids, as the generators write them, as an undirected simple graph.
  explicit PlainPageRank(const std::string& path);

  std::size_t vertices() const { return ids_.size(); }
  std::size_t edges() const { return sources_.size() / 2; }

  /// Writes each id, and each edge once, for a program that would not merge repeats.
  void write_graph(const std::string& vertex_path, const std::string& edge_path) const;

  /// Returns the seconds that the rounds took.
  double run(int rounds);

  /// Throws unless the file holds the ranks of the last `run`.
  void check(const std::string& result_path) const;

 private:
  std::vector<std::uint32_t> ids_;
  std::vector<std::uint64_t> offsets_;
  std::vector<std::uint32_t> sources_;
  std::vector<double> ranks_;
};

}  // namespace understudy::benchmarks
