// A graph job, built against the installed library: how many edges leave each vertex.
//
//     degrees run graph.txt --top 10
#include <understudy/graph_actor.hpp>
#include <understudy/main.hpp>

struct Degrees : understudy::GraphActor {
  VertexState<std::int64_t> degree{this, "degree"};

  void superstep(Step& step) override {
    const auto edges = out_degrees();
    const auto result = degree.write();
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { result[v] = edges[v]; });
    step.halt();
  }
  void finish(Output& output) override { output.write(degree); }
};

int main(int argc, char** argv) { return understudy::main<Degrees>(argc, argv); }
