#include "benchmarks/suite/plain_graph.hpp"

#include <fmt/core.h>
#include <fmt/os.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <numeric>
#include <stdexcept>

#include "formats/mapped_file.hpp"

namespace understudy::benchmarks {
namespace {

struct Listed {
  std::vector<std::uint32_t> ends;
  std::vector<std::uint32_t> weights;
};

Listed read_edges(const std::string& path) {
  const engine::MappedFile file(path);
  const std::string_view text = file.text();
  const bool weighted = std::ranges::count(text.substr(0, text.find('\n')), ' ') == 2;
  const char* next = text.data();
  const char* end = next + text.size();
  const auto read = [&](std::vector<std::uint32_t>& numbers, char after) {
    const auto parsed = std::from_chars(next, end, numbers.emplace_back());
    if (parsed.ec != std::errc{} || parsed.ptr == end || *parsed.ptr != after) {
      throw std::runtime_error(
          path + ": every line must be two ids, or those and a whole weight, with single spaces");
    }
    next = parsed.ptr + 1;
  };
  Listed listed;
  while (next < end) {
    read(listed.ends, ' ');
    read(listed.ends, weighted ? ' ' : '\n');
    if (weighted) read(listed.weights, '\n');
  }
  if (listed.ends.empty()) throw std::runtime_error(path + " is empty");
  return listed;
}

// Replaces each id by its place among all, and returns them in order.
std::vector<std::uint32_t> renumber(std::vector<std::uint32_t>& ends) {
  std::vector<std::uint32_t> places(std::size_t{std::ranges::max(ends)} + 1);
  for (const std::uint32_t id : ends) places[id] = 1;
  std::vector<std::uint32_t> ids;
  for (std::size_t id = 0; id < places.size(); ++id) {
    if (places[id] == 0) continue;
    places[id] = static_cast<std::uint32_t>(ids.size());
    ids.push_back(static_cast<std::uint32_t>(id));
  }
  for (std::uint32_t& end : ends) end = places[end];
  return ids;
}

}  // namespace

PlainGraph::PlainGraph(const std::string& path) {
  Listed listed = read_edges(path);
  ids = renumber(listed.ends);
  std::vector<std::uint64_t> starts(vertices() + 1);
  for (const std::uint32_t end : listed.ends) ++starts[end];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint64_t> rows(listed.ends.size());  // The other end, above the weight.
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint32_t weight = listed.weights.empty() ? 0 : listed.weights[i / 2];
    rows[--starts[listed.ends[i]]] = std::uint64_t{listed.ends[i ^ 1]} << 32 | weight;
  }
  tbb::parallel_for(std::size_t{0}, vertices(), [&](std::size_t v) {
    std::sort(rows.data() + starts[v], rows.data() + starts[v + 1]);
  });

  offsets.push_back(0);
  ends.reserve(rows.size());
  for (std::size_t v = 0; v < vertices(); ++v) {
    for (std::size_t i = starts[v]; i < starts[v + 1]; ++i) {
      const auto other = static_cast<std::uint32_t>(rows[i] >> 32);
      if (other == v || (i > starts[v] && other == rows[i - 1] >> 32)) continue;
      ends.push_back(other);
      if (!listed.weights.empty()) weights.push_back(static_cast<std::uint32_t>(rows[i]));
    }
    offsets.push_back(ends.size());
  }
}

std::uint32_t PlainGraph::source() const {
  for (std::uint32_t v = 0; v < vertices(); ++v) {
    if (neighbours(v).size() >= 2) return v;
  }
  return 0;
}

void PlainGraph::write(const std::string& vertex_path, const std::string& edge_path) const {
  auto vertex_file = fmt::output_file(vertex_path);
  auto edge_file = fmt::output_file(edge_path);
  for (std::size_t v = 0; v < vertices(); ++v) {
    vertex_file.print("{}\n", ids[v]);
    for (std::uint64_t i = offsets[v]; i < offsets[v + 1]; ++i) {
      if (ends[i] < v) continue;
      weights.empty() ? edge_file.print("{} {}\n", ids[v], ids[ends[i]])
                      : edge_file.print("{} {} {}\n", ids[v], ids[ends[i]], weights[i]);
    }
  }
  vertex_file.close();
  edge_file.close();
}

void PlainGraph::check(const std::string& result_path, std::span<const double> values) const {
  std::ifstream file(result_path);
  std::uint32_t id = 0;
  std::string text;
  for (std::size_t v = 0; v < vertices(); ++v) {
    double value = NAN;
    if (file >> id >> text) std::from_chars(text.data(), text.data() + text.size(), value);
    // A whole number may be an id, which must be exact.
    const double margin = values[v] == std::floor(values[v]) ? 0 : 1e-9 * values[v];
    if (id != ids[v] || !(value == values[v] || std::abs(value - values[v]) <= margin)) {
      throw std::runtime_error("the result is wrong at vertex " + std::to_string(ids[v]));
    }
  }
  if (file >> id) throw std::runtime_error("the result has too many vertices");
}

}  // namespace understudy::benchmarks
