// The docs quote these lines, which are compiled here and never run.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "understudy/actor.hpp"
#include "understudy/graph_actor.hpp"

struct Parents : understudy::GraphActor {
  VertexState<std::int64_t> parent{this, "parent"};

  void finish(Output& output) override {
    output.holds_ids("parent");
    output.write(parent);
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
