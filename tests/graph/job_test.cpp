#include <boost/test/unit_test.hpp>

#include "jobs/pagerank.hpp"
#include "tests/graph/local_workers.hpp"
#include "tests/graph/plain_graph.hpp"
#include "tests/kernels/kernel_threads.hpp"
#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {
namespace {

std::vector<double> plain_pagerank(const PlainGraph& graph, int rounds, double damping) {
  const auto n = static_cast<double>(graph.sources.size());
  std::map<std::int64_t, double> rank;
  for (const auto& [id, sources] : graph.sources) rank[id] = 1 / n;
  for (int round = 0; round < rounds; ++round) {
    double dangling = 0;
    for (const auto& [id, degree] : graph.out_degrees) dangling += degree == 0 ? rank[id] : 0;
    std::map<std::int64_t, double> next;
    for (const auto& [id, sources] : graph.sources) {
      double sum = 0;
      for (const std::int64_t source : sources) sum += rank[source] / graph.out_degrees.at(source);
      next[id] = (1 - damping) / n + damping * sum + damping * dangling / n;
    }
    rank = next;
  }
  std::vector<double> values;
  values.reserve(rank.size());
  for (const auto& [id, value] : rank) values.push_back(value);
  return values;
}

double worst_error(const std::vector<double>& values, const std::vector<double>& expected) {
  BOOST_REQUIRE_EQUAL(values.size(), expected.size());
  double worst = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double error = std::abs(values[i] / expected[i] - 1);
    if (!(error <= worst)) worst = error;
  }
  return worst;
}

// In superstep 0 every vertex publishes its id, and in 1 only worker 0's do, before they read.
struct SumOfIds : GraphActor {
  Parameter<int> last{this, "last", 1, ""};
  VertexState<std::int32_t> sum{this, "sum"};
  Published<std::int64_t> shown{this, "shown"};

  void superstep(Step& step) override {
    if (step.number() == 0 || (step.number() == 1 && worker() == 0)) {
      const auto id = ids();
      const auto out = shown.write();
      const std::int64_t factor = step.number() == 0 ? 1 : 100;
      for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { out[v] = factor * id[v]; });
    }
    if (step.number() == *last) {
      const auto in = shown.incoming_sums();
      const auto out = sum.write();
      for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { out[v] += static_cast<std::int32_t>(in[v]); });
    }
    step.halt();
  }
  void finish(Output& output) override { output.write(sum); }
};

struct StartsAtThousand : SumOfIds {
  void setup() override {
    const auto out = sum.write();
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { out[v] = 1000; });
  }
};

struct PublishesTooEarly : SumOfIds {
  void setup() override { shown.write(); }
};

struct Files {
  TemporaryFolder folder;
  std::string ring = folder.write("ring.txt", "1 2\n2 3\n3 4\n4 1\n");
};

using Values = std::vector<double>;

BOOST_FIXTURE_TEST_SUITE(graph_jobs, Files)

BOOST_AUTO_TEST_CASE(pagerank_agrees_with_the_definition_for_any_worker_count) {
  for (int seed = 0; seed < 16; ++seed) {
    const bool undirected = seed % 2 == 1;
    const bool multigraph = seed % 4 >= 2;
    const ListedEdges edges = random_edges(seed, 3 + 40 * seed, 2 + 150 * seed, Ids::kMixed);
    const std::string path = folder.write("graph.txt", as_text(edges));
    const Values expected = plain_pagerank({edges, undirected, multigraph, true}, seed, 0.7);
    for (const int workers : {1, 2, 7}) {
      LocalWorkers<PageRank> local(workers, path,
                                   {{"iterations", std::to_string(seed)},
                                    {"damping", "0.7"},
                                    {"undirected", undirected ? "true" : "false"},
                                    {"multigraph", multigraph ? "true" : "false"}});
      BOOST_TEST(worst_error(local.run().values, expected) < 1e-12);
      BOOST_TEST(local.supersteps() == seed + 1);
    }
  }
}

BOOST_AUTO_TEST_CASE(pagerank_without_iterations_runs_until_it_has_settled) {
  const ListedEdges edges = random_edges(1, 200, 500, Ids::kDense);
  const std::string path = folder.write("graph.txt", as_text(edges));
  LocalWorkers<PageRank> exact(3, path);
  LocalWorkers<PageRank> rough(3, path, {{"tolerance", "0.01"}});
  const Values converged = plain_pagerank({edges, false, false, true}, 300, 0.85);
  BOOST_TEST(worst_error(exact.run().values, converged) < 1e-7);
  BOOST_TEST(worst_error(rough.run().values, converged) > 1e-7);
  BOOST_TEST(rough.supersteps() < exact.supersteps());
  BOOST_TEST(exact.supersteps() < 150);
}

// Big enough for several blocks, tiles and batches.
BOOST_AUTO_TEST_CASE(a_big_pagerank_has_the_same_bits_with_more_threads_and_after_restores) {
  const ListedEdges edges = random_edges(2, 1'000'000, 900'000, Ids::kDense);
  const std::string path = folder.write("graph.txt", as_text(edges));
  const Values expected = LocalWorkers<PageRank>(2, path, {{"iterations", "3"}}).run().values;
  BOOST_TEST(worst_error(LocalWorkers<PageRank>(1, path, {{"iterations", "3"}}).run().values,
                         expected) < 1e-12);

  const KernelThreads threads(3);
  LocalWorkers<PageRank> local(2, path, {{"iterations", "3"}});
  for (const int worker : {0, 1}) {
    local.superstep();
    local.restore(worker);
  }
  BOOST_TEST((local.run().values == expected));
}

BOOST_AUTO_TEST_CASE(sums_are_of_the_last_superstep_even_after_writing_in_this_one) {
  for (const int workers : {1, 2, 6}) {
    BOOST_TEST(LocalWorkers<SumOfIds>(workers, ring).run().values == Values({4, 1, 2, 3}));
  }
}

BOOST_AUTO_TEST_CASE(a_worker_that_did_not_publish_adds_nothing) {
  BOOST_TEST(LocalWorkers<SumOfIds>(2, ring, {{"last", "2"}}).run().values ==
             Values({0, 100, 200, 0}));
}

BOOST_AUTO_TEST_CASE(only_values_with_an_edge_to_another_worker_cross_and_each_once) {
  LocalWorkers<SumOfIds> local(2, folder.write("graph.txt", "1 2\n2 1\n2 3\n2 4\n"));
  local.superstep();
  BOOST_REQUIRE_EQUAL(batches_for(local.last_sent(), 1, local.last_sent()[0][0].channel).size(), 2);
  BOOST_TEST(local.last_sent()[0].back().bytes.size() == sizeof(std::int64_t));
}

BOOST_AUTO_TEST_CASE(setup_gives_state_its_first_values) {
  BOOST_TEST(LocalWorkers<StartsAtThousand>(2, ring).run().values ==
             Values({1004, 1001, 1002, 1003}));
}

BOOST_AUTO_TEST_CASE(a_vertex_state_that_the_checkpoint_lacks_starts_as_zeros) {
  LocalWorkers<StartsAtThousand> local(2, ring);
  local.superstep();
  local.restore(1, "sum");
  BOOST_TEST(local.run().values == Values({1004, 1001, 2, 3}));
}

BOOST_AUTO_TEST_CASE(publishing_outside_a_superstep_is_refused) {
  BOOST_CHECK_EXCEPTION(
      LocalWorkers<PublishesTooEarly>(1, ring), FatalError, [](const FatalError& error) {
        return std::string(error.what()) == "'shown' can be published only in a superstep";
      });
}

BOOST_AUTO_TEST_CASE(the_counts_of_the_graph_are_among_the_results) {
  const Rows rows = LocalWorkers<SumOfIds>(2, folder.write("g", "1 2\n1 2\n1 2\n2 1\n5 5\n")).run();
  const std::map<std::string, double> expected{
      {"vertices", 3}, {"edges", 2}, {"repeated_edges", 2}, {"self_loops", 1}};
  BOOST_TEST((rows.results == expected));
  BOOST_TEST(rows.ids == std::vector<std::int64_t>({1, 2, 5}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
