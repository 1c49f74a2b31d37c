#include "benchmarks/suite/plain_graph.hpp"

#include <fmt/compile.h>
#include <fmt/core.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "benchmarks/suite/plain_numbers.hpp"

namespace understudy::benchmarks {
namespace {

struct Listed {
  std::vector<std::uint64_t> ends;  // Each edge's source, and then its target.
  std::vector<std::uint32_t> weights;
};

Listed read_edges(const std::string& path) {
  PlainNumbers file(path);
  const bool weighted = std::ranges::count(file.line(), ' ') == 2;
  Listed listed;
  do {
    listed.ends.push_back(file.next<std::uint64_t>());
    listed.ends.push_back(file.next<std::uint64_t>());
    if (weighted) listed.weights.push_back(file.next<std::uint32_t>());
  } while (!file.ended());
  return listed;
}

// Replaces each id by its place among all, and returns them in order.
template <class Places>
std::vector<std::uint64_t> renumber(std::vector<std::uint64_t>& ends, Places places) {
  std::vector<std::uint64_t> ids;
  for (const std::uint64_t id : ends) {
    if (std::exchange(places[id], 1) == 0) ids.push_back(id);
  }
  std::ranges::sort(ids);
  for (std::uint32_t place = 0; place < ids.size(); ++place) places[ids[place]] = place;
  for (std::uint64_t& end : ends) end = places[end];
  return ids;
}

// Lists each edge at the ends `first`, `first + step` and so on.
Adjacency adjacency(const Listed& listed, std::size_t vertices, std::size_t first,
                    std::size_t step) {
  std::vector<std::uint64_t> starts(vertices + 1);
  for (std::size_t i = first; i < listed.ends.size(); i += step) ++starts[listed.ends[i]];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint64_t> rows(starts.back());  // The other end, above the weight.
  for (std::size_t i = first; i < listed.ends.size(); i += step) {
    const std::uint32_t weight = listed.weights.empty() ? 0 : listed.weights[i / 2];
    rows[--starts[listed.ends[i]]] = listed.ends[i ^ 1] << 32 | weight;
  }
  tbb::parallel_for(std::size_t{0}, vertices, [&](std::size_t v) {
    std::sort(rows.data() + starts[v], rows.data() + starts[v + 1]);
  });

  Adjacency made{.offsets = {0}};
  made.ends.reserve(rows.size());
  for (std::size_t v = 0; v < vertices; ++v) {
    for (std::size_t i = starts[v]; i < starts[v + 1]; ++i) {
      const auto other = static_cast<std::uint32_t>(rows[i] >> 32);
      if (other == v || (i > starts[v] && other == rows[i - 1] >> 32)) continue;
      made.ends.push_back(other);
      if (!listed.weights.empty()) made.weights.push_back(static_cast<std::uint32_t>(rows[i]));
    }
    made.offsets.push_back(made.ends.size());
  }
  return made;
}

}  // namespace

PlainGraph::PlainGraph(const std::string& path, bool directed) : directed_(directed) {
  Listed listed = read_edges(path);
  const std::uint64_t last = std::ranges::max(listed.ends);
  ids_ = last < listed.ends.size()
             ? renumber(listed.ends, std::vector<std::uint32_t>(last + 1))
             : renumber(listed.ends, std::unordered_map<std::uint64_t, std::uint32_t>());
  out_ = adjacency(listed, vertices(), 0, directed ? 2 : 1);
  if (directed) in_ = adjacency(listed, vertices(), 1, 2);
}

std::uint32_t PlainGraph::source() const {
  for (std::uint32_t v = 0; v < vertices(); ++v) {
    if (out_[v].size() >= 2) return v;
  }
  return 0;
}

void PlainGraph::write_vertices(std::ostream& file) const {
  for (const std::uint64_t id : ids_) file << id << '\n';
}

void PlainGraph::write_edges(std::ostream& file, bool weights) const {
  std::array<char, 64> line{};
  for (std::size_t v = 0; v < vertices(); ++v) {
    for (std::uint64_t i = out_.offsets[v]; i < out_.offsets[v + 1]; ++i) {
      if (!directed_ && out_.ends[i] < v) continue;
      char* end = fmt::format_to(line.data(), FMT_COMPILE("{} {}"), ids_[v], ids_[out_.ends[i]]);
      if (weights) end = fmt::format_to(end, FMT_COMPILE(" {}"), out_.weights[i]);
      *end++ = '\n';
      file.write(line.data(), end - line.data());
    }
  }
}

void PlainGraph::check(const std::string& result_path, std::span<const double> values) const {
  PlainNumbers file(result_path);
  for (std::size_t v = 0; v < vertices(); ++v) {
    const auto id = file.next<std::uint64_t>();
    const auto value = file.next<double>();
    // A whole number may be an id, which must round to the same double.
    const double margin = values[v] == std::floor(values[v]) ? 0 : 1e-9 * values[v];
    if (id != ids_[v] || !(value == values[v] || std::abs(value - values[v]) <= margin)) {
      throw std::runtime_error(fmt::format("{}: vertex {} has {}, where {} should have {}",
                                           result_path, id, value, ids_[v], values[v]));
    }
  }
  if (!file.ended()) throw std::runtime_error(result_path + " has too many vertices");
}

}  // namespace understudy::benchmarks
