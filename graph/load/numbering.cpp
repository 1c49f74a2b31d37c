#include "graph/load/numbering.hpp"

#include <numeric>
#include <string>
#include <vector>

#include "graph/load/sample_sort.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

// What a superstep spends on a vertex, measured in edges.
constexpr std::uint64_t kWorkPerVertex = 8;

std::uint64_t work_of(const CountedId& vertex) {
  return kWorkPerVertex + vertex.in_edges + vertex.out_edges;
}

struct MergedIds {
  Array<CountedId> vertices;
  Array<std::uint32_t> places;  ///< Of each reported id among the vertices.
};

MergedIds merge(const Grouped<CountedId>& reports) {
  MergedIds merged{Array<CountedId>(reports.items.size()),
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

// The work is cut into equal shares, and a vertex goes to the share that holds its midpoint.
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

Numbering number_vertices(const LoadGroup& group, std::span<const CountedId> seen) {
  const auto groups = group_by_sorter(group, seen, [](const CountedId& one) { return one.id; });
  const Grouped<CountedId> reports = all_to_all(group, groups, seen);
  MergedIds merged = merge(reports);

  Totals own{.vertices = merged.vertices.size()};
  for (const CountedId& vertex : merged.vertices) own.work += work_of(vertex);
  const std::vector<Totals> totals = gather_each(group, own);
  const Totals before = std::accumulate(totals.begin(), totals.begin() + group.worker, Totals{});
  const Totals all = std::accumulate(totals.begin(), totals.end(), Totals{});
  if (all.vertices > kMostVertices) {
    throw InputError("the graph has " + std::to_string(all.vertices) + " vertices; the limit is " +
                     std::to_string(kMostVertices));
  }
  for (std::uint32_t& place : merged.places) place += static_cast<std::uint32_t>(before.vertices);

  Numbering numbering{.cuts = Array<std::uint32_t>(group.workers + 1)};
  numbering.indices = all_to_all<std::uint32_t>(group, reports.offsets, merged.places).items;
  const auto by_owner = group_by_owner(merged.vertices, group.workers, before.work, all.work);
  numbering.own = all_to_all<CountedId>(group, by_owner, merged.vertices).items;
  const auto sizes = gather_each(group, static_cast<std::uint32_t>(numbering.own.size()));
  std::partial_sum(sizes.begin(), sizes.end(), numbering.cuts.begin() + 1);
  return numbering;
}

}  // namespace understudy::engine
