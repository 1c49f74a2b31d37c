#include <boost/test/unit_test.hpp>

#include "jobs/bfs.hpp"
#include "jobs/cdlp.hpp"
#include "jobs/lcc.hpp"
#include "jobs/pagerank.hpp"
#include "jobs/sssp.hpp"
#include "jobs/wcc.hpp"
#include "tests/graph/engine_run.hpp"
#include "tests/graph/local_workers.hpp"
#include "tests/graph/primitives/plain_algorithms.hpp"
#include "tests/kernels/kernel_threads.hpp"
#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {
namespace {

using Values = std::vector<double>;
using Parameters = std::map<std::string, std::string>;

// These jobs call collectives, and so need the engine.
template <class GraphJob>
constexpr bool kNeedsEngine = std::is_same_v<GraphJob, Wcc> || std::is_same_v<GraphJob, Lcc>;

std::string graph_options(const Parameters& parameters) {
  std::string options;
  for (const auto& [name, value] : parameters) {
    if ((name == "undirected" || name == "multigraph") && value == "true") options += " --" + name;
  }
  return options;
}

template <class GraphJob>
Values values_on(int workers, const std::string& path, const Parameters& parameters) {
  if constexpr (kNeedsEngine<GraphJob>) {
    return numbers_of(good_run<GraphJob>(
        path, graph_options(parameters) + " --workers " + std::to_string(workers)));
  } else {
    return LocalWorkers<GraphJob>(workers, path, parameters).run().values;
  }
}

template <class GraphJob>
void expect_values(const std::string& path, const Parameters& parameters, const Values& expected,
                   double tolerance = 0) {
  for (const int workers : {1, 2, 7}) {
    const Values values = values_on<GraphJob>(workers, path, parameters);
    const auto close = [&](double a, double b) {
      return a == b || std::abs(a - b) < tolerance * b;
    };
    BOOST_TEST(std::ranges::equal(values, expected, close),
               GraphJob::kSummary << ", " << workers << " workers");
  }
}

// Returns the result.
template <class GraphJob>
Values expect_same_bytes(const std::string& path, const Parameters& parameters) {
  LocalWorkers<GraphJob> calm(2, path, parameters);
  Values expected = calm.run().values;
  const KernelThreads threads(3);
  LocalWorkers<GraphJob> struck(2, path, parameters);
  do {
    struck.restore(static_cast<int>(struck.supersteps() % 2));
    if (struck.supersteps() % 3 == 2) struck.restore(static_cast<int>(1 - struck.supersteps() % 2));
  } while (struck.superstep());
  BOOST_TEST((struck.trace() == calm.trace()), GraphJob::kSummary);
  BOOST_TEST((struck.finish().values == expected), GraphJob::kSummary);
  return expected;
}

// A replay that sends other bytes would fail the run.
template <class GraphJob>
Values values_after_a_replay(const std::string& path, const Parameters& parameters) {
  const RunResult result = good_run<GraphJob>(
      path, graph_options(parameters) + " --workers 2 --threads 3 --fault throw:1@0.collective-2");
  BOOST_TEST((result.recoveries.size() == 1 && !result.recoveries[0].global));
  return numbers_of(result);
}

template <class GraphJob>
std::string error_of(const std::string& path, const Parameters& parameters = {}, int workers = 1) {
  try {
    LocalWorkers<GraphJob>(workers, path, parameters).run();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

// The widest path, as the least negative width. Its offers do not grow along a path.
struct Widest : Sssp {
  void setup() override {
    if (const auto vertex = source.own()) distance.offer(*vertex, -HUGE_VAL);
  }
  void superstep(Step& step) override {
    distance.push(
        UNDERSTUDY_KERNEL(double so_far, double weight) { return std::fmax(so_far, -weight); });
    step.halt();
  }
};

// Once the first search has settled, starts another from each worker's last vertex.
struct TwoSearches : Bfs {
  State<bool> again{this, "again"};
  void superstep(Step& step) override {
    if (hops.settled() && !std::exchange(*again, true)) hops.offer(own_vertices() - 1, 0);
    hops.push(UNDERSTUDY_KERNEL(std::int32_t so_far) { return so_far + 1; });
    if (*again) step.halt();
  }
};

// Every vertex takes the weighted sum of its in-neighbours' ids.
struct WeightedIds : GraphActor {
  Parameter<bool> twice{this, "twice", false, ""};
  Mirrored<double> sum{this, "sum"};
  Needs needs() const override { return {.weights = true}; }
  void superstep(Step& step) override {
    if (step.number() == 0) {
      const auto id = ids();
      const auto first = sum.write();
      for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { first[v] = static_cast<double>(id[v]); });
    }
    if (step.number() == 1 || *twice) {
      sum.pull(UNDERSTUDY_KERNEL(double /*own*/, Adjacent<double> around) {
        double total = 0;
        for (std::size_t i = 0; i < around.size(); ++i) total += around[i] * around.weight(i);
        return total;
      });
    }
    step.halt();
  }
  void finish(Output& output) override { output.write(sum); }
};

// Ids cross the in-edges and are summed, and the sums then cross back, as in HITS.
struct ThereAndBack : GraphActor {
  Mirrored<std::int64_t> sum{this, "sum"};
  Needs needs() const override { return {.in_edges = true, .out_edges = true}; }
  void superstep(Step& step) override {
    step.halt();
    if (step.number() == 0) sum.write().set(ids().get());
    if (step.number() != 1 && step.number() != 2) return;
    const bool back = step.number() == 2;
    sum.pull(UNDERSTUDY_KERNEL(std::int64_t /*own*/, Adjacent<std::int64_t> around) {
      const auto side = back ? around.outgoing() : around.incoming();
      std::int64_t total = 0;
      for (std::size_t i = 0; i < side.size(); ++i) total += side[i];
      return total;
    });
    sum.write();  // The next pull has another kernel.
  }
  void finish(Output& output) override { output.write(sum); }
};

struct ListsEdges : GraphActor {
  Parameter<bool> weighted{this, "weighted", false, ""};
  Needs needs() const override {
    return {.out_edges = true, .weights = *weighted, .repeats = Needs::kSumOfWeights};
  }
  void superstep(Step& step) override { step.halt(); }
  void finish(Output& output) override { output.write(out_edges()); }
};

template <class GraphJob>
struct WithDefaultNeeds : GraphJob {
  GraphNeeds needs() const override { return {}; }
};

// Reading the sums first makes `update` take its two passes.
struct UnfusedPageRank : PageRank {
  void superstep(Step& step) override {
    share.incoming_sums();
    PageRank::superstep(step);
  }
};

struct ReadsAfterUpdate : PageRank {
  void superstep(Step& step) override {
    PageRank::superstep(step);
    share.incoming_sums();
  }
};

BOOST_FIXTURE_TEST_SUITE(algorithms, TemporaryFolder)

BOOST_AUTO_TEST_CASE(an_update_by_tiles_gives_the_bits_of_separate_passes) {
  std::string mesh;
  for (int v = 0; v < 150'000; ++v) {
    for (const int other : {v + 1, v + 300 + v % 7})
      mesh += std::to_string(v) + " " + std::to_string(other) + "\n";
  }
  const std::string path = write("mesh.txt", mesh);
  const Parameters parameters{{"iterations", "3"}};
  BOOST_TEST((values_on<PageRank>(2, path, parameters) ==
              values_on<UnfusedPageRank>(2, path, parameters)));
  BOOST_TEST(error_of<ReadsAfterUpdate>(write("graph.txt", "1 2\n")) ==
             "'share' cannot be read after its update in a superstep");
}

BOOST_AUTO_TEST_CASE(each_job_agrees_with_its_definition_on_random_graphs) {
  for (int seed = 0; seed < 32; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    const bool undirected = seed % 2 == 1;
    const bool multigraph = seed % 8 >= 6;
    const ListedEdges edges = graph_of_seed(seed);
    const PlainAlgorithms plain(edges, undirected, multigraph);
    const std::size_t source = std::ranges::find(plain.ids, edges[0].first) - plain.ids.begin();
    const std::string path = write("graph.txt", as_weighted_text(edges));
    const Parameters parameters{{"undirected", undirected ? "true" : "false"},
                                {"multigraph", multigraph ? "true" : "false"},
                                {"source", std::to_string(edges[0].first)},
                                {"iterations", std::to_string(seed / 2)},
                                {"weighted", "true"}};
    expect_values<Bfs>(path, parameters, plain.distances(source, false));
    expect_values<Sssp>(path, parameters, plain.distances(source, true));
    expect_values<Wcc>(path, parameters, plain.components());
    expect_values<Cdlp>(path, parameters, plain.labels(seed / 2));
    expect_values<Lcc>(path, parameters, plain.clustering());
    // Repeats weigh the same whether they are added up or kept.
    const PlainAlgorithms every_edge(edges, undirected, true);
    expect_values<PageRank>(path, parameters, every_edge.weighted_ranks(seed / 2), 1e-12);
  }
}

// Big enough that threads share a bucket, and that a worker stops running ahead.
BOOST_AUTO_TEST_CASE(threads_and_restores_change_no_byte_that_is_sent_or_written) {
  const ListedEdges edges = random_edges(5, 20'000, 90'000, Ids::kDense);
  const std::string path = write("graph.txt", as_weighted_text(edges));
  for (const bool undirected : {false, true}) {
    const PlainAlgorithms plain(edges, undirected, false);
    const std::size_t source = std::ranges::find(plain.ids, edges[0].first) - plain.ids.begin();
    const Parameters parameters{{"undirected", undirected ? "true" : "false"},
                                {"source", std::to_string(edges[0].first)},
                                {"iterations", "9"},
                                {"weighted", "true"}};
    BOOST_TEST((expect_same_bytes<Bfs>(path, parameters) == plain.distances(source, false)));
    BOOST_TEST((expect_same_bytes<Sssp>(path, parameters) == plain.distances(source, true)));
    BOOST_TEST((values_after_a_replay<Wcc>(path, parameters) == plain.components()));
    BOOST_TEST((expect_same_bytes<Cdlp>(path, parameters) == plain.labels(9)));
    BOOST_TEST((values_after_a_replay<Lcc>(path, parameters) == plain.clustering()));
    expect_same_bytes<PageRank>(path, parameters);
    expect_same_bytes<Widest>(path, parameters);
  }
}

// Each vertex of the first half is joined to three of the second, so every exchange has several
// batches.
BOOST_AUTO_TEST_CASE(values_cross_in_many_batches) {
  constexpr int kHalf = 150'000;
  ListedEdges edges;
  for (int id = 0; id < kHalf; ++id) {
    edges.insert(edges.end(), {{id, kHalf + id}, {id, kHalf + (id + 1) % kHalf}, {0, kHalf + id}});
    edges.emplace_back(kHalf + id, kHalf + (id + 1) % kHalf);
  }
  const std::string path = write("graph.txt", as_weighted_text(edges));
  const Parameters parameters{{"undirected", "true"}, {"source", "0"}, {"iterations", "2"}};
  const auto same_as_alone = [&]<class GraphJob>(std::type_identity<GraphJob>) {
    return values_on<GraphJob>(2, path, parameters) == values_on<GraphJob>(1, path, parameters);
  };
  BOOST_TEST(same_as_alone(std::type_identity<Sssp>{}));
  BOOST_TEST(same_as_alone(std::type_identity<Cdlp>{}));
  BOOST_TEST(same_as_alone(std::type_identity<Lcc>{}));
}

BOOST_AUTO_TEST_CASE(a_graph_of_high_diameter_takes_few_supersteps) {
  const std::string path = write("graph.txt", as_weighted_text(grid(30, 2000)));
  const Parameters parameters{{"undirected", "true"}, {"source", "0"}};
  LocalWorkers<Bfs> bfs(3, path, parameters);
  LocalWorkers<Sssp> sssp(3, path, parameters);
  const RunResult wcc = good_run<Wcc>(path, "--workers 3");
  BOOST_TEST(bfs.run().values.back() == 29 + 1999);
  BOOST_TEST(sssp.run().values.back() < HUGE_VAL);
  BOOST_TEST(numbers_of(wcc).back() == 0);
  BOOST_TEST(bfs.supersteps() <= 5);
  BOOST_TEST(sssp.supersteps() <= 12);
  BOOST_TEST(wcc.supersteps == 1);
}

BOOST_AUTO_TEST_CASE(label_propagation_ends_once_nothing_changes) {
  LocalWorkers<Cdlp> local(2, write("graph.txt", "1 2\n2 3\n3 1\n"), {{"iterations", "1000"}});
  BOOST_TEST(local.run().values == Values({1, 1, 1}));
  BOOST_TEST(local.supersteps() == 4);
}

BOOST_AUTO_TEST_CASE(a_job_may_push_and_pull_with_its_own_operators) {
  const std::string path = write("graph.txt", "1 2 5\n2 4 3\n1 3 4\n3 4 9\n5 1 7\n");
  for (const int workers : {1, 2, 8}) {
    BOOST_TEST(LocalWorkers<Widest>(workers, path, {{"source", "1"}}).run().values ==
               Values({-HUGE_VAL, -5, -4, -4, HUGE_VAL}));
    BOOST_TEST(LocalWorkers<WeightedIds>(workers, path).run().values == Values({35, 5, 4, 33, 0}));
  }
  BOOST_TEST(LocalWorkers<TwoSearches>(1, path, {{"source", "2"}}).run().values ==
             Values({1, 0, 2, 1, 0}));
}

BOOST_AUTO_TEST_CASE(a_pull_can_tell_in_edges_from_out_edges) {
  const std::string path = write("graph.txt", "1 2\n1 3\n2 3\n4 1\n");
  for (const int workers : {1, 2, 8}) {
    BOOST_TEST(LocalWorkers<ThereAndBack>(workers, path).run().values == Values({4, 3, 0, 4}));
    BOOST_TEST(LocalWorkers<ThereAndBack>(workers, path, {{"undirected", "true"}}).run().values ==
               Values({8, 12, 13, 9}));
  }
}

BOOST_AUTO_TEST_CASE(a_job_can_write_its_edges) {
  const std::string path = write("graph.txt", "30 10 1\n10 20 2\n20 10 4\n10 20 8\n");
  const Rows directed = LocalWorkers<ListsEdges>(2, path).run();
  BOOST_TEST(directed.ids == std::vector<std::int64_t>({10, 20, 30}));
  BOOST_TEST(directed.values == Values({20, 10, 10}));
  const Rows merged =
      LocalWorkers<ListsEdges>(2, path, {{"undirected", "true"}, {"weighted", "true"}}).run();
  BOOST_TEST(merged.ids == std::vector<std::int64_t>({10, 10}));
  BOOST_TEST(merged.values == Values({14, 1}));
}

BOOST_AUTO_TEST_CASE(a_source_must_be_given_and_in_the_graph) {
  const std::string path = write("graph.txt", "10 20\n20 50\n50 70\n");
  for (const std::string id : {"-1", "37", "71"}) {
    for (const int workers : {1, 2, 9}) {
      BOOST_TEST(error_of<Bfs>(path, {{"source", id}}, workers) ==
                 "--source " + id + " is not in the graph");
    }
  }
  BOOST_TEST(
      error_of<Bfs>(path, {{"source", "010"}}).starts_with("--source '010' is not in the graph"));
  BOOST_TEST(error_of<Bfs>(path) == "the job needs --source with the id of a vertex");
}

BOOST_AUTO_TEST_CASE(a_primitive_names_what_the_job_should_have_asked_for) {
  const std::string path = write("graph.txt", "1 2 3\n");
  const std::string asks = "' works only if the job's needs() asks for ";
  BOOST_TEST(error_of<WithDefaultNeeds<Bfs>>(path, {{"source", "1"}}) ==
             "'hops" + asks + "out-edges");
  BOOST_TEST(error_of<WithDefaultNeeds<Sssp>>(path, {{"source", "1"}, {"undirected", "true"}}) ==
             "'distance" + asks + "weights");
  BOOST_TEST(error_of<WithDefaultNeeds<Wcc>>(path) ==
             "'component" + asks + "an undirected graph with out-edges");
  BOOST_TEST(error_of<WithDefaultNeeds<Lcc>>(path) ==
             "'triangles" + asks + "in-edges and out-edges");
  BOOST_TEST(
      error_of<WeightedIds>(path, {{"twice", "true"}}).starts_with("'sum' cannot be pulled again"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
