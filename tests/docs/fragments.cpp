// The docs quote these lines, which are compiled here and never run.

#include <boost/test/unit_test.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "jobs/pagerank.hpp"
#include "understudy/actor.hpp"
#include "understudy/check.hpp"
#include "understudy/graph_actor.hpp"
#include "understudy/run.hpp"
#include "understudy/vertex_actor.hpp"

struct Hops : understudy::GraphActor {
  VertexParameter source{this, "source", "The vertex to start from"};
  Frontier<std::int32_t> hops{this, "hops"};

  Needs needs() const override { return {.in_edges = true, .out_edges = true}; }
  void setup() override {
    if (const auto vertex = source.own()) hops.offer(*vertex, 0);
  }
  void superstep(Step& step) override {
    hops.push(UNDERSTUDY_KERNEL(std::int32_t so_far) { return so_far + 1; });
    step.halt();
  }
  void finish(Output& output) override { output.write(hops); }
};

struct Parents : understudy::GraphActor {
  VertexState<std::int64_t> parent{this, "parent"};

  Needs needs() const override { return {.in_edges = false, .out_edges = true, .weights = true}; }

  void finish(Output& output) override {
    output.holds_ids("parent");
    output.write(parent);
  }
};

struct Hits : understudy::GraphActor {
  VertexState<double> hub{this, "hub"}, authority{this, "authority"};

  void finish(Output& output) override {
    output.write({{"id", ids()}, {"hub", hub.read()}, {"authority", authority.read()}});
  }
};

struct Scores {
  double hub, authority;
};

struct VertexHits : understudy::VertexActor<Scores, double> {
  void finish(Output& output) override {
    for_each_value([&](std::int64_t id, const Scores& scores) {
      output.write_row({"id", "hub", "authority"}, id, scores.hub, scores.authority);
    });
  }
};

struct Clusters : understudy::Actor<> {
  std::vector<std::int64_t> rows, nearest;
  State<std::vector<double>> centres{this, "centres"};
  std::size_t features = 1;

  NamedOutput model{this, "model", "The cluster centres"};

  void finish(Output& output) override {
    output.write("cluster", rows, nearest);
    if (worker() == 0) output.to(model).write_array(*centres, features);
  }

  void superstep(Step& step) override {
    if (step.number() % 40 == 0) finish(step.snapshot());
  }
};

struct WordCount : understudy::Actor<char> {
  void superstep(Step& step) override { step.halt(); }
};

void run_and_check() {
  understudy::serve<PageRank, WordCount>();

  const auto result = understudy::run<PageRank>({"graph.txt", "--workers", "4"});
  BOOST_TEST(result.ok());

  const auto checked = understudy::check<PageRank>({"small.txt", "--iterations", "5"});
  BOOST_TEST(checked.ok(), checked.message);  // Or in any other framework.
}
