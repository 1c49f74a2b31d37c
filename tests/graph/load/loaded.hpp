// A graph that threads have loaded as workers would, and what it is as a whole.
#pragma once

#include <algorithm>
#include <array>
#include <boost/test/unit_test.hpp>

#include "graph/load/load.hpp"
#include "tests/graph/load/loading_threads.hpp"
#include "tests/graph/plain_graph.hpp"

namespace understudy::testing {

using engine::GraphOptions;
using engine::Partition;

struct Loaded {
  Loaded(int workers, const GraphOptions& options)
      : partitions(workers), loading(workers, [&](Loading& seat, int worker) {
          partitions[worker] = engine::load_partition({seat, worker, workers}, options);
        }) {}

  /// What every worker threw.
  std::string error() const {
    for (const std::string& error : loading.errors()) BOOST_TEST(error == loading.errors()[0]);
    return loading.errors()[0];
  }

  PlainGraph whole() const {
    BOOST_REQUIRE_EQUAL(error(), "");
    std::vector<std::int64_t> ids;
    for (const Partition& part : partitions)
      ids.insert(ids.end(), part.ids.begin(), part.ids.end());
    BOOST_TEST((std::ranges::adjacent_find(ids, std::greater_equal{}) == ids.end()));
    PlainGraph graph;
    for (const Partition& part : partitions) {
      for (std::size_t vertex = 0; vertex < part.ids.size(); ++vertex) {
        graph.out_degrees[part.ids[vertex]] = part.out_degrees[vertex];
        auto& sources = graph.sources[part.ids[vertex]];
        for (const auto source : part.in_edges[vertex]) {
          sources.insert(ids.at(part.sources.items[source]));
        }
      }
    }
    return graph;
  }

  /// From the out-edges, or else from the in-edges.
  WeightedEdges weighted_edges(bool out) const {
    BOOST_REQUIRE_EQUAL(error(), "");
    WeightedEdges edges;
    for (const Partition& part : partitions) {
      const auto& rows = out ? part.outgoing() : part.in_edges;
      const auto weights = (out ? part.out_rows() : part.in_rows()).weights;
      std::size_t edge = 0;
      for (std::size_t vertex = 0; vertex < part.ids.size(); ++vertex) {
        for (const auto other : rows[vertex]) {
          const std::array ends{part.source_ids[other], part.ids[vertex]};
          edges.emplace_back(ends[out ? 1 : 0], ends[out ? 0 : 1], weights[edge++]);
        }
      }
    }
    if (!out) std::ranges::sort(edges);
    return edges;
  }

  std::vector<Partition> partitions;
  LoadingThreads loading;
};

inline std::string bytes_of(const Partition& partition) {
  std::string bytes;
  Partition::for_each_array(partition, [&](const std::string& name, const auto& array) {
    bytes += name;
    for (const std::byte byte : std::as_bytes(std::span(array))) bytes += static_cast<char>(byte);
  });
  return bytes;
}

inline void check_reload(Loaded& loaded, const GraphOptions& options) {
  for (int worker = 0; worker < std::ssize(loaded.partitions); ++worker) {
    const Partition again = engine::reload_partition(loaded.loading, worker, options);
    BOOST_TEST((bytes_of(again) == bytes_of(loaded.partitions[worker])));
    BOOST_TEST((again.counts == loaded.partitions[worker].counts));
  }
}

}  // namespace understudy::testing
