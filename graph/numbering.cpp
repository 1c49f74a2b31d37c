#include "graph/numbering.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "graph/sample_sort.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

// What a superstep spends on a vertex, measured in edges.
constexpr std::uint64_t kWorkPerVertex = 8;

std::uint64_t work_of(const CountedId& vertex) {
  return kWorkPerVertex + vertex.in_edges + vertex.out_edges;
}

struct Register {
  Array<CountedId> vertices;
  Array<std::uint32_t> places;  ///< Of each reported id among the vertices.
};

Register merge(const Grouped<CountedId>& reports) {
  Register merged{Array<CountedId>(reports.items.size()),
                  Array<std::uint32_t>(reports.items.size())};
  std::size_t count = 0;
  const auto add = [&](std::size_t index, bool is_new) {
    const CountedId& report = reports.items[index];
    if (is_new) merged.vertices[count++].id = report.id;
    CountedId& vertex = merged.vertices[count - 1];
    vertex.in_edges = as_degree(std::uint64_t{vertex.in_edges} + report.in_edges);
    vertex.out_edges = as_degree(std::uint64_t{vertex.out_edges} + report.out_edges);
    merged.places[index] = static_cast<std::uint32_t>(count - 1);
  };
  merge_groups(
      reports.offsets, [&](std::size_t index) { return reports.items[index].id; }, add);
  merged.vertices.shrink(count);
  return merged;
}

struct Totals {
  std::uint64_t vertices = 0;
  std::uint64_t work = 0;

  Totals operator+(const Totals& other) const {
    return {vertices + other.vertices, work + other.work};
  }
};

// A vertex goes to the worker in whose equal share of all the work its own middle lies.
std::vector<std::uint64_t> group_by_owner(std::span<const CountedId> vertices, int workers,
                                          std::uint64_t work_before, std::uint64_t all_work) {
  const std::uint64_t share = all_work / workers + 1;
  std::vector<std::uint64_t> offsets(workers + 1);
  std::size_t next = 0;
  for (int owner = 1; owner <= workers; ++owner) {
    while (next < vertices.size() && work_before + work_of(vertices[next]) / 2 < owner * share) {
      work_before += work_of(vertices[next++]);
    }
    offsets[owner] = next;
  }
  return offsets;
}

}  // namespace

Numbering number_vertices(const Team& team, std::span<const CountedId> seen) {
  const auto groups = group_by_registrar(team, seen, [](const CountedId& one) { return one.id; });
  const Grouped<CountedId> reports = trade(team, groups, seen);
  Register merged = merge(reports);

  Totals own{.vertices = merged.vertices.size()};
  for (const CountedId& vertex : merged.vertices) own.work += work_of(vertex);
  const std::vector<Totals> totals = gather_each(team, own);
  const Totals before = std::accumulate(totals.begin(), totals.begin() + team.worker, Totals{});
  const Totals all = std::accumulate(totals.begin(), totals.end(), Totals{});
  if (all.vertices > kMostVertices) {
    throw InputError("the graph has " + std::to_string(all.vertices) + " vertices; the limit is " +
                     std::to_string(kMostVertices));
  }
  for (std::uint32_t& place : merged.places) place += static_cast<std::uint32_t>(before.vertices);

  Numbering numbering{.cuts = Array<std::uint32_t>(team.workers + 1)};
  numbering.indices = trade<std::uint32_t>(team, reports.offsets, merged.places).items;
  const auto by_owner = group_by_owner(merged.vertices, team.workers, before.work, all.work);
  numbering.own = trade<CountedId>(team, by_owner, merged.vertices).items;
  const auto sizes = gather_each(team, static_cast<std::uint32_t>(numbering.own.size()));
  std::partial_sum(sizes.begin(), sizes.end(), numbering.cuts.begin() + 1);
  return numbering;
}

}  // namespace understudy::engine
