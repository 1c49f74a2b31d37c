#include "benchmarks/plain_pagerank.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <numeric>
#include <stdexcept>

#include "benchmarks/measure.hpp"
#include "formats/mapped_file.hpp"

namespace understudy::benchmarks {
namespace {

std::vector<std::uint32_t> read_ends(const std::string& path) {
  const engine::MappedFile file(path);
  const char* end = file.text().data() + file.text().size();
  std::vector<std::uint32_t> ends;
  for (const char* next = file.text().data(); next < end; ++next) {
    const auto parsed = std::from_chars(next, end, ends.emplace_back());
    next = parsed.ptr;
    if (parsed.ec != std::errc{} || next == end || *next != (ends.size() % 2 == 1 ? ' ' : '\n')) {
      throw std::runtime_error(path + ": every line must be two ids with one space between them");
    }
  }
  if (ends.empty()) throw std::runtime_error(path + " is empty");
  return ends;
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

PlainPageRank::PlainPageRank(const std::string& path) {
  std::vector<std::uint32_t> ends = read_ends(path);
  ids_ = renumber(ends);
  std::vector<std::uint64_t> starts(vertices() + 1);
  for (const std::uint32_t end : ends) ++starts[end];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> listed(ends.size());
  for (std::size_t i = 0; i < ends.size(); ++i) listed[--starts[ends[i]]] = ends[i ^ 1];
  tbb::parallel_for(std::size_t{0}, vertices(), [&](std::size_t v) {
    std::sort(listed.data() + starts[v], listed.data() + starts[v + 1]);
  });

  offsets_.push_back(0);
  sources_.reserve(listed.size());
  for (std::size_t v = 0; v < vertices(); ++v) {
    for (std::size_t i = starts[v]; i < starts[v + 1]; ++i) {
      const bool repeat = i > starts[v] && listed[i] == listed[i - 1];
      if (listed[i] != v && !repeat) sources_.push_back(listed[i]);
    }
    offsets_.push_back(sources_.size());
  }
}

void PlainPageRank::write_graph(const std::string& vertex_path,
                                const std::string& edge_path) const {
  std::ofstream vertex_file(vertex_path);
  std::ofstream edge_file(edge_path);
  for (std::size_t v = 0; v < vertices(); ++v) {
    vertex_file << ids_[v] << '\n';
    for (std::uint64_t i = offsets_[v]; i < offsets_[v + 1]; ++i) {
      if (sources_[i] > v) edge_file << ids_[v] << ' ' << ids_[sources_[i]] << '\n';
    }
  }
  if (!vertex_file.flush() || !edge_file.flush())
    throw std::runtime_error("cannot write " + edge_path);
}

double PlainPageRank::run(int rounds) {
  constexpr double kDamping = 0.85;
  const auto n = static_cast<double>(vertices());
  std::vector<double> shares(vertices());
  ranks_.assign(vertices(), 1 / n);
  const tbb::blocked_range<std::size_t> all(0, vertices(), 4096);
  const auto share_out = [&](const auto& part, double dangling) {
    for (std::size_t v = part.begin(); v < part.end(); ++v) {
      const auto degree = static_cast<double>(offsets_[v + 1] - offsets_[v]);
      shares[v] = degree == 0 ? 0 : ranks_[v] / degree;
      dangling += degree == 0 ? ranks_[v] : 0;
    }
    return dangling;
  };
  const Stopwatch stopwatch;
  for (int round = 0; round < rounds; ++round) {
    const double dangling = tbb::parallel_reduce(all, 0.0, share_out, std::plus{});
    const double base = (1 - kDamping + kDamping * dangling) / n;
    tbb::parallel_for(all, [&](const auto& part) {
      for (std::size_t v = part.begin(); v < part.end(); ++v) {
        double sum = 0;
        for (std::uint64_t i = offsets_[v]; i < offsets_[v + 1]; ++i) sum += shares[sources_[i]];
        ranks_[v] = base + kDamping * sum;
      }
    });
  }
  return stopwatch.seconds();
}

void PlainPageRank::check(const std::string& result_path) const {
  std::ifstream file(result_path);
  std::uint32_t id = 0;
  double rank = 0;
  for (std::size_t v = 0; v < vertices(); ++v) {
    if (!(file >> id >> rank) || id != ids_[v] || !(std::abs(rank / ranks_[v] - 1) < 1e-9)) {
      throw std::runtime_error("the result is wrong at vertex " + std::to_string(ids_[v]));
    }
  }
  if (file >> id) throw std::runtime_error("the result has too many vertices");
}

}  // namespace understudy::benchmarks
