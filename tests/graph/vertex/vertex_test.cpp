#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "tests/graph/vertex/blocks.hpp"
#include "tests/graph/vertex/churn.hpp"
#include "tests/graph/vertex/plain_pregel.hpp"
#include "tests/support/temporary_folder.hpp"
#include "understudy/check.hpp"

namespace understudy::testing {
namespace {

using Words = std::vector<std::string>;

struct GraphFile {
  explicit GraphFile(const PlainEdges& edges) : path(folder.write("graph.txt", as_text(edges))) {}

  Words words(int workers, Words more = {}) const {
    more.insert(more.end(), {path, "--workers", std::to_string(workers)});
    return more;
  }

  template <class Job>
  RunResult run(int workers, const Words& more = {}) const {
    RunResult result = understudy::run<Job>(words(workers, more));
    BOOST_TEST_REQUIRE(result.ok(), result.error);
    return result;
  }

  template <class Job>
  void check(int workers, const Words& more = {}) const {
    const CheckResult checked = understudy::check<Job>(words(workers, more));
    BOOST_TEST(checked.ok(), checked.message);
    BOOST_TEST(checked.crashes > 0);
  }

  TemporaryFolder folder;
  std::string path;
};

std::string known_id(const PlainEdges& edges) {
  return std::to_string(edges.rbegin()->first.first);
}

template <class Combiner>
std::string plain_churn(const PlainEdges& edges) {
  PlainPregel<std::int64_t, std::int64_t> pregel(edges);
  for (std::int64_t phase = 0; phase < kChurnPhases; ++phase) {
    pregel.run_phase([&](auto& vertex, std::vector<std::int64_t>& messages) {
      if constexpr (!std::is_same_v<Combiner, NoCombiner>) {
        if (!messages.empty()) {
          messages = {
              std::accumulate(messages.begin() + 1, messages.end(), messages[0], Combiner{})};
        }
      }
      churn(vertex, phase, digest(messages), edges.rbegin()->first.first);
    });
  }
  std::string rows;
  for (auto& [id, vertex] : pregel.vertices) {
    rows += std::to_string(id) + '\t' + std::to_string(vertex.value()) + '\n';
  }
  return rows;
}

template <class Message, class Combiner>
void agrees_with_plain_pregel() {
  for (const PlainEdges& edges : {random_edges(1, 3, 3), random_edges(2, 2500, 7000)}) {
    const GraphFile graph(edges);
    const std::string expected = plain_churn<Combiner>(edges);
    for (const int workers : {1, 2, 5}) {
      const Words words{"--known", known_id(edges), "--threads", std::to_string(1 + workers % 2)};
      const bool same = graph.run<Churn<Message, Combiner>>(workers, words).output == expected;
      BOOST_TEST(same, edges.size() << " edges on " << workers << " workers");
    }
  }
}

// Its value depends on the order of its messages and of the additions to its aggregate.
template <class Combiner>
struct Rounding : VertexActor<double, double, Combiner> {
  using Base = VertexActor<double, double, Combiner>;
  static constexpr const char* kName = "rounding";
  Random random{this};
  Sum<double> total{this, "total"};

  void compute(typename Base::Vertex& vertex, typename Base::Messages messages) const override {
    Draws draw = random.stream()(vertex.id());
    double& value = vertex.value();
    for (const double message : messages) value = value / 3 + message;
    value = std::sin(1e6 * (value + *total)) + draw.uniform();
    vertex.add(total, value);
    if (vertex.superstep() == 3) return vertex.halt();
    if (vertex.superstep() != 1 || draw.below(20) == 0) vertex.send_along_edges(value);
    if (draw.below(3) == 0) vertex.send_along_in_edges(-value);
  }
};

// One superstep in each of two phases, in which every vertex keeps the ids of its targets.
struct Statistics : VertexActor<std::vector<std::int64_t>, char> {
  Sum<std::int64_t> edges{this, "edges"};
  Min<std::int64_t> least{this, "least"};
  Max<double> heaviest{this, "heaviest"};
  Counter calls{this, "calls"};
  State<std::int64_t> seen_by_hook{this, "seen by hook"};

  void compute(Vertex& vertex, Messages /*messages*/) const override {
    for (const auto edge : vertex.edges()) {
      vertex.value().push_back(edge.target());
      vertex.add(heaviest, edge.value());
    }
    vertex.add(edges, static_cast<std::int64_t>(vertex.value().size()));
    vertex.add(least, vertex.id());
    vertex.add(calls, 1);
    vertex.halt();
  }
  bool next_phase() override { return std::exchange(*seen_by_hook, *seen_by_hook + *edges) == 0; }
  void finish(Output& output) override {
    write_values(output, "targets", [](const auto& targets) { return targets.size(); });
    output.result("counted", static_cast<double>(*edges));
    output.result("seen by hook", static_cast<double>(*seen_by_hook));
    output.result("least", static_cast<double>(*least));
    output.result("heaviest", *heaviest);
  }
};

// The jobs below share one instantiation of the engine.
using Counting = VertexActor<std::int64_t, std::int64_t, CombineSum, std::int64_t>;

struct Endless : Counting {
  void compute(Vertex& vertex, Messages /*messages*/) const override {
    vertex.send_along_edges(++vertex.value());
  }
  void before_vertices(Step& step) override {
    if (step.number() == 4) step.halt();
  }
};

// Counts each vertex's edges to greater ids, and writes several columns.
struct Rising : Counting {
  Parameter<bool> idle{this, "idle", false, "End before any vertex runs"};
  void compute(Vertex& vertex, Messages /*messages*/) const override {
    vertex.value() = std::ranges::count_if(
        vertex.edges(), [&](const auto& edge) { return edge.target() > vertex.id(); });
    vertex.halt();
  }
  void before_vertices(Step& step) override {
    if (*idle) step.halt();
  }
  void finish(Output& output) override {
    for_each_value([&](std::int64_t id, std::int64_t count) {
      output.write_row({"id", "count", "sum"}, id, count, id + count);
    });
  }
};

struct Divided : Counting {
  void compute(Vertex& vertex, Messages /*messages*/) const override { vertex.halt(); }
  bool next_phase() override { return worker() == 1; }
};

struct Astray : Counting {
  Parameter<bool> edge{this, "edge", false, "Add an edge in place of a message"};
  void compute(Vertex& vertex, Messages /*messages*/) const override {
    if (vertex.id() == 5) *edge ? vertex.add_edge(3) : vertex.send(3, 0);
    vertex.halt();
  }
};

// A token walks along a path, by each way of sending in turn, and changes an edge at every vertex.
struct Walk : Counting {
  std::int64_t blocks = 0;
  std::int64_t changing_bytes = 0;

  void compute(Vertex& vertex, Messages token) const override {
    vertex.halt();
    if (vertex.id() == 40 || (token.empty() && vertex.id() != 0)) return;
    vertex.id() % 2 == 0 ? vertex.send(vertex.id() + 1, 1) : vertex.send_along_edges(1);
    vertex.set_edge_value(vertex.edges()[0], 2);
  }
  void before_vertices(Step& step) override {
    if (step.number() == 5 || step.number() == 35) blocks = blocks_run() - blocks;
  }
  void finish(Output& output) override {
    for (const auto* state : detail::JobAccess::all<detail::StateBase>(*this)) {
      if (!state->is_constant()) changing_bytes += static_cast<std::int64_t>(state->save().size());
    }
    output.result("blocks", static_cast<double>(blocks));
    output.result("changing bytes", static_cast<double>(changing_bytes));
  }
};

// Each vertex has edges to the next, and to `chords` that are far beyond the token's reach.
std::map<std::string, double> walk(std::int64_t vertices, std::int64_t chords) {
  PlainEdges edges;
  for (std::int64_t id = 0; id + 1 < vertices; ++id) {
    edges[{id, id + 1}] = 1;
    for (std::int64_t chord = 0; id % 2 == 0 && chord < chords; ++chord)
      edges[{id, 100 + chord}] = 1;
  }
  return GraphFile(edges).run<Walk>(1, {"--threads", "1", "--recovery", "off"}).results;
}

}  // namespace

BOOST_AUTO_TEST_CASE(without_a_combiner_a_random_program_agrees_with_plain_pregel) {
  agrees_with_plain_pregel<std::int64_t, NoCombiner>();
}

BOOST_AUTO_TEST_CASE(with_sums_a_random_program_agrees_with_plain_pregel) {
  agrees_with_plain_pregel<std::int64_t, CombineSum>();
}

BOOST_AUTO_TEST_CASE(with_the_least_of_long_messages_a_random_program_agrees_with_plain_pregel) {
  agrees_with_plain_pregel<Bulky, CombineMin>();
}

BOOST_AUTO_TEST_CASE(a_crash_at_any_superstep_changes_nothing) {
  const PlainEdges edges = random_edges(3, 200, 500);
  const GraphFile graph(edges);
  graph.check<Churn<Bulky, CombineMin>>(2, {"--known", known_id(edges)});
  graph.check<Rounding<NoCombiner>>(2);
  graph.check<Rounding<CombineSum>>(2);
  graph.check<Statistics>(2);
}

BOOST_AUTO_TEST_CASE(the_bits_are_the_same_with_any_number_of_threads) {
  const GraphFile graph(random_edges(4, 12'000, 30'000));
  const auto same = [&]<class Job>(std::type_identity<Job>) {
    return graph.run<Job>(2, {"--threads", "1"}).output ==
           graph.run<Job>(2, {"--threads", "4"}).output;
  };
  BOOST_TEST(same(std::type_identity<Rounding<NoCombiner>>{}));
  BOOST_TEST(same(std::type_identity<Rounding<CombineSum>>{}));
}

BOOST_AUTO_TEST_CASE(the_phase_hook_and_finish_see_the_aggregates_of_the_last_vertices) {
  const GraphFile graph({{{-4, 7}, 5}, {{-4, 9}, 5}, {{9, 7}, 5}});
  for (const int workers : {1, 5}) {
    const RunResult result = graph.run<Statistics>(workers);
    BOOST_TEST(result.output == "-4\t4\n7\t0\n9\t2\n");
    BOOST_TEST(result.results.at("counted") == 6);
    BOOST_TEST(result.results.at("seen by hook") == 3 + 6);
    BOOST_TEST(result.results.at("least") == -4);
    BOOST_TEST(result.results.at("heaviest") == 1);
    BOOST_TEST(result.report.find("\"calls\": 6\n") != std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(a_halt_before_the_vertices_ends_the_run) {
  BOOST_TEST(GraphFile({{{1, 2}, 1}}).run<Endless>(2).output == "1\t4\n2\t4\n");
}

BOOST_AUTO_TEST_CASE(a_job_can_write_any_columns_from_its_values) {
  const GraphFile graph({{{1, 2}, 1}, {{1, 5}, 1}, {{2, 1}, 1}, {{2, 5}, 1}});
  for (const int workers : {1, 4}) {
    BOOST_TEST(graph.run<Rising>(workers).output == "1\t2\t3\n2\t1\t3\n5\t0\t5\n");
    BOOST_TEST(graph.run<Rising>(workers, {"--idle", "--threads", "1"}).output ==
               "1\t0\t1\n2\t0\t2\n5\t0\t5\n");
  }
}

BOOST_AUTO_TEST_CASE(workers_that_disagree_about_the_next_phase_fail_the_run) {
  const RunResult result = run<Divided>(GraphFile({{{1, 2}, 1}}).words(2));
  BOOST_TEST(result.error.find("only some workers ended the run") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_vertex_that_does_not_exist_is_named_in_the_error) {
  const GraphFile graph({{{1, 5}, 1}, {{5, 6}, 1}});
  BOOST_TEST(
      run<Astray>(graph.words(2))
          .error.ends_with("vertex 5 sent a message to vertex 3, which is not in the graph"));
  BOOST_TEST(run<Astray>(graph.words(2, {"--edge"}))
                 .error.ends_with("vertex 5 added an edge to vertex 3, which is not in the graph"));
}

BOOST_AUTO_TEST_CASE(a_superstep_with_one_active_vertex_runs_as_much_code_in_any_graph) {
  const double small = walk(200, 0).at("blocks");
  BOOST_TEST(small > 30 * 20);
  BOOST_TEST(walk(50'000, 0).at("blocks") < 1.1 * small);
}

BOOST_AUTO_TEST_CASE(unchanged_edges_add_nothing_to_the_changing_state) {
  BOOST_TEST(walk(200, 50).at("changing bytes") == walk(200, 0).at("changing bytes"));
}

}  // namespace understudy::testing
