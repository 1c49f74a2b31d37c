// The public graph primitives, in jobs such as a user would write.
#include "tests/graph/engine_run.hpp"
#include "tests/graph/jobs/plain_analytics.hpp"
#include "tests/support/temporary_folder.hpp"
#include "understudy/actor.hpp"
#include "understudy/algorithms/triangles.hpp"
#include "understudy/contraction.hpp"
#include "understudy/graph_actor.hpp"
#include "understudy/key_map.hpp"
#include "understudy/wavefront.hpp"

namespace understudy::testing {
namespace toolkit_support {

// Worker a sends worker b the numbers from 0, so many that some parts need several batches.
struct TradesParts : Actor<> {
  Parameter<int> parts{this, "parts", 3, ""};
  using Triple = std::array<std::uint32_t, 3>;

  static std::vector<Triple> part(std::uint32_t from, std::uint32_t to) {
    std::vector<Triple> values((from + 2 * to) % 4 * 70'001);
    for (std::uint32_t i = 0; i < values.size(); ++i) values[i] = {from, to, i};
    return values;
  }
  void superstep(Step& step) override {
    std::vector<std::vector<Triple>> sent(*parts);
    for (int to = 0; to < *parts; ++to) sent[to] = part(worker(), to);
    const auto received = step.all_to_all(sent);
    for (int from = 0; from < workers(); ++from)
      right.add(received[from] == part(from, worker()) ? 1 : 0);
    counted.add(static_cast<std::int64_t>(step.all_to_all(
        sent, [](int, auto) {}, 1 + worker())));
    step.halt();
  }
  Counter right{this, "right"}, counted{this, "counted"};
};

struct Path {
  bool operator==(const Path&) const = default;
  bool operator<(const Path& other) const {
    return std::pair(length, parent) < std::pair(other.length, other.parent);
  }

  double length = HUGE_VAL;
  std::int32_t parent = -1;  // It leaves padding, which must not reach the log.
};

// The same search in each of the ways in which a wavefront can move.
struct FindsPaths : GraphActor {
  Parameter<std::string> way{this, "way", "", ""};
  VertexParameter source{this, "source", ""};
  State<Wavefront<Path>> best{this, "best"};

  Needs needs() const override { return {.in_edges = true, .out_edges = true, .weights = true}; }
  void setup() override {
    *best = {local_graph(), {}};
    if (const auto vertex = source.own()) best->offer(local_graph().own()[*vertex], {0});
  }
  void superstep(Step& step) override {
    const LocalGraph graph = local_graph();
    const auto push = [&](Slot v) {
      const Edges out = graph.out(v);
      for (std::size_t e = 0; e < out.size(); ++e) {
        best->offer(out[e], {(*best)[v].length + out.weight(e),
                             *way == "pull" ? 0 : static_cast<std::int32_t>(graph.index(v))});
      }
    };
    if (*way == "settle") best->settle(step, graph, push);
    if (*way == "in-order") best->settle_in_order(step, graph, push);
    if (!best->advance(step, graph)) return step.halt();
    if (*way == "pull" && step.number() % 2 == 1) {
      return best->pull(
          step, graph, [](Slot) { return true; },
          [](Path path, double weight) {
            return Path{path.length + weight, 0};
          });
    }
    for (const Slot v : best->front()) push(v);
  }
  void finish(Output& output) override {
    const LocalGraph graph = local_graph();
    for (const Slot v : graph.own())
      output.write_row({"id", "length", "parent"}, graph.id(v), (*best)[v].length,
                       (*best)[v].parent);
  }
};

// Contracts by the id modulo 7, and that graph by its index over 2. It writes the last one's edges.
struct ContractsTwice : GraphActor {
  ContractedGraph coarse{this, "coarse"};

  Needs needs() const override { return {.out_edges = true, .weights = true, .self_loops = true}; }
  void superstep(Step& step) override {
    const LocalGraph graph = step.number() == 0 ? local_graph() : coarse.graph();
    std::vector<std::uint32_t> labels(graph.slots());
    for (const Slot v : graph.own())
      labels[v] =
          static_cast<std::uint32_t>(step.number() == 0 ? graph.id(v) % 7 : graph.id(v) / 2);
    coarse.contract(step, graph, labels);
    if (step.number() == 1) step.halt();
  }
  void finish(Output& output) override {
    const LocalGraph graph = coarse.graph();
    for (const Slot v : graph.own()) {
      std::map<std::int64_t, double> row;
      for (std::size_t e = 0; e < graph.out(v).size(); ++e)
        row.emplace(graph.id(graph.out(v)[e]), graph.out(v).weight(e));
      for (const auto& [to, weight] : row)
        output.write_row({"from", "to", "weight"}, graph.id(v), to, weight);
    }
  }
};

// For each vertex: its in-degree by way of the ghosts, and then figures of its group by key and of
// the vertex with the next index.
struct UsesKeys : GraphActor {
  State<KeyMap<std::int64_t>> totals{this, "totals"};
  State<std::vector<std::int64_t>> degree{this, "degree"}, total{this, "total"}, next{this, "next"};

  Needs needs() const override { return {.in_edges = false, .out_edges = true}; }
  void superstep(Step& step) override {
    const LocalGraph graph = local_graph();
    std::vector<std::int64_t> keys;
    std::vector<std::uint32_t> indices;
    for (const Slot v : graph.own()) {
      keys.push_back(INT64_MIN + graph.id(v) % 5 +
                     (step.number() == 1 && graph.id(v) % 5 == 0 ? 9 : 0));
      indices.push_back(static_cast<std::uint32_t>((graph.index(v) + 1) % graph.total_vertices()));
    }
    if (step.number() == 1) {
      *total = totals->look_up(step, keys, -1);
      *next = graph.look_up(step, indices, [&](Slot v) { return graph.id(v); });
      return step.halt();
    }
    std::vector<std::int64_t> edges(graph.slots());
    for (const Slot v : graph.own()) {
      for (const Slot u : graph.out(v)) ++edges[u];
    }
    graph.reduce_ghosts(step, edges);
    degree->assign(graph.own_part(edges).begin(), graph.own_part(edges).end());
    totals->reduce(step, keys, *degree);
  }
  void finish(Output& output) override {
    output.write({{"id", ids()}, {"degree", *degree}, {"total", *total}, {"next", *next}});
  }
};

// Every worker tells the vertex with the given name its number: once by `sync`, and once by the
// barrier.
struct SendsNotes : GraphActor {
  Parameter<std::string> to{this, "to", "", ""};
  MessageChannel<int> notes{this, "notes"};
  VertexState<std::int64_t> heard{this, "heard"};

  void superstep(Step& step) override {
    step.halt();
    const std::optional<std::int64_t> id = find_id(*to);
    if (!id) return;
    if (step.number() == 0) {
      notes.send(worker_of_id(*id), 1 + worker());
      step.sync();
    }
    for (const int note : notes.inbox()) heard.write()[find_vertex(*id).value()] += note;
    if (step.number() == 0) notes.send(worker_of_id(*id), 100);
  }
  void finish(Output& output) override { output.write(heard); }
};

struct Misuses : GraphActor {
  Parameter<std::string> how{this, "how", "", ""};
  ContractedGraph coarse{this, "coarse"};

  Needs needs() const override {
    return {.in_edges = *how == "lists", .out_edges = *how != "lists"};
  }
  void superstep(Step& step) override {
    const LocalGraph graph = local_graph();
    std::vector<std::uint32_t> values(graph.slots() + (*how == "length" ? 1 : 0), 99);
    if (*how == "length") graph.update_ghosts(step, values);
    if (*how == "in") graph.in(0);
    if (*how == "label") coarse.contract(step, graph, values);
    if (*how == "empty") coarse.graph();
    if (*how == "index") values = graph.look_up(step, values, [](Slot v) { return v; });
    step.halt();
  }
};

// The triangles of the graph that is left when each pair of vertices is merged.
struct CountsCoarseTriangles : GraphActor {
  ContractedGraph coarse{this, "coarse"};
  Counter links{this, "links"};

  Needs needs() const override { return {.undirected = true, .out_edges = true}; }
  void superstep(Step& step) override {
    std::vector<std::uint32_t> labels(local_graph().slots());
    for (const Slot v : local_graph().own()) labels[v] = local_graph().index(v) / 2;
    coarse.contract(step, local_graph(), labels);
    const TriangleCounts counts = count_triangles(step, coarse.graph());
    for (const Slot v : coarse.graph().own()) links.add(static_cast<std::int64_t>(counts.links[v]));
    step.halt();
  }
};

const std::array<std::string, 3> kLayouts{
    " --workers 1", " --workers 9",
    " --workers 3 --threads 2 --checkpoint-every 1 --fault throw:1@1.collective-0"};

struct Toolkit : TemporaryFolder {
  Toolkit() {
    std::string text;
    for (const auto& [source, target] : edges) {
      weights.push_back(static_cast<double>(1 + weights.size() % 5));
      text += std::to_string(source) + " " + std::to_string(target) + " " +
              std::to_string(weights.back()) + "\n";
    }
    file = write("graph.txt", text);
  }

  ListedEdges edges = random_edges(7, 300, 1200, Ids::kDense);
  std::vector<double> weights;
  std::string file;
};

}  // namespace toolkit_support

BOOST_FIXTURE_TEST_SUITE(toolkit, toolkit_support::Toolkit)

using namespace toolkit_support;

BOOST_AUTO_TEST_CASE(all_to_all_delivers_parts_of_any_length_and_replays) {
  const RunResult result =
      good_run<TradesParts>("", "--workers 3 --fault throw:1@0.collective-1.publish");
  BOOST_TEST(result.counters.at("right") == 9);
  BOOST_TEST(result.counters.at("counted") == 3 * 6);
  BOOST_TEST(result.recoveries.size() == 1);
  BOOST_TEST(boost::contains(try_run<TradesParts>("", "--workers 2").error,
                             "a part for each of the 2 workers, not 3"));
}

BOOST_AUTO_TEST_CASE(a_wavefront_of_pairs_finds_the_same_paths_however_it_moves) {
  const PlainAnalytics graph(edges, weights, {.weights = true});
  const std::size_t source = graph.place_of(edges[0].first);
  const std::vector<double> lengths = graph.distances(source);
  std::vector<double> parents(lengths.size(), -1);
  for (std::size_t v = lengths.size(); v-- > 0;) {
    for (const auto& [to, weight] : graph.out[v]) {
      if (lengths[v] != HUGE_VAL && lengths[v] + weight == lengths[to])
        parents[to] = static_cast<double>(v);
    }
  }
  for (const std::string way : {"settle", "in-order", "hops", "pull"}) {
    const std::string options = "--way=" + way + " --source " + std::to_string(edges[0].first);
    for (const std::string& layout : kLayouts) {
      const RunResult result = good_run<FindsPaths>(file, options + layout);
      BOOST_TEST((numbers_of(result) == lengths), way << layout);
      if (way != "pull") BOOST_TEST((numbers_of(result, 2) == parents), way << layout);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_contraction_adds_up_the_edges_between_and_within_groups) {
  for (const bool undirected : {false, true}) {
    const PlainAnalytics graph(edges, weights,
                               {.undirected = undirected, .weights = true, .self_loops = true});
    std::map<std::pair<std::int64_t, std::int64_t>, double> sums;
    for (std::size_t v = 0; v < graph.ids.size(); ++v) {
      for (const auto& [to, weight] : graph.out[v]) {
        const std::pair ends(graph.ids[v] % 7 / 2, graph.ids[to] % 7 / 2);
        if (!undirected || ends.first != ends.second || v <= to) sums[ends] += weight;
      }
    }
    std::ostringstream expected;
    for (const auto& [ends, sum] : sums)
      expected << ends.first << '\t' << ends.second << '\t' << sum << '\n';
    for (const std::string& layout : kLayouts) {
      BOOST_TEST(
          good_run<ContractsTwice>(file, layout + (undirected ? " --undirected" : "")).output ==
          expected.str());
    }
  }
}

BOOST_AUTO_TEST_CASE(triangles_are_counted_on_a_contracted_graph_too) {
  file = write("graph.txt", "0 1\n2 3\n4 5\n6 7\n1 2\n3 4\n5 0\n5 6\n7 0\n0 3\n");
  for (const char* workers : {"--workers 1", "--workers 3"}) {
    BOOST_TEST(good_run<CountsCoarseTriangles>(file, workers).counters.at("links") == 2 * 3 * 2);
  }
}

BOOST_AUTO_TEST_CASE(values_are_reduced_and_looked_up_by_key_and_by_index) {
  const PlainAnalytics graph(edges, weights, {});
  std::vector<double> degrees(graph.ids.size());
  std::map<std::int64_t, double> totals;
  for (const auto& row : graph.out) {
    for (const auto& [to, weight] : row) {
      ++degrees[to];
      ++totals[graph.ids[to] % 5];
    }
  }
  totals[0] = -1;
  std::vector<double> total;
  std::vector<double> next;
  for (std::size_t v = 0; v < degrees.size(); ++v) {
    total.push_back(totals[graph.ids[v] % 5]);
    next.push_back(static_cast<double>(graph.ids[(v + 1) % degrees.size()]));
  }
  for (const std::string& layout : kLayouts) {
    const RunResult result = good_run<UsesKeys>(file, layout);
    BOOST_TEST((numbers_of(result, 1) == degrees && numbers_of(result, 2) == total &&
                numbers_of(result, 3) == next),
               layout);
  }
}

BOOST_AUTO_TEST_CASE(a_graph_job_sends_messages_to_a_vertex_that_it_finds_by_its_text) {
  file = write("graph.txt", "source target\nann bob\nbob cy\n");
  BOOST_TEST(good_run<SendsNotes>(file, "--to bob --workers 4 --fault throw:1@1").output ==
             "ann\t0\nbob\t410\ncy\t0\n");
  BOOST_TEST(good_run<SendsNotes>(file, "--to bo").output == "ann\t0\nbob\t0\ncy\t0\n");
}

BOOST_AUTO_TEST_CASE(a_mistake_is_named) {
  file = write("graph.txt", "1 2\n2 3\n");
  for (const auto& [how, cause] : {std::pair("lists", "needs() asks for out-edges"),
                                   {"length", "each of the graph's 3 slots, not 4"},
                                   {"in", "has no in-edges"},
                                   {"label", "the label 99 is not below 3"},
                                   {"empty", "'coarse' holds no graph"},
                                   {"index", "no index 99 in a graph of 3"}}) {
    const RunResult result = try_run<Misuses>(file, std::string("--workers 1 --how ") + how);
    BOOST_TEST(boost::contains(result.error, cause), result.error);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
