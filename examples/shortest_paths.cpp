// Shortest paths as a vertex program: a vertex that learns of a shorter one tells its neighbours.
//
//     shortest_paths run weighted.txt --source 1
#include "understudy/main.hpp"
#include "understudy/vertex_actor.hpp"

struct ShortestPaths : understudy::VertexActor<double, double, understudy::CombineMin> {
  Parameter<std::int64_t> source{this, "source", 0, "The vertex where the paths start"};

  Needs needs() const override { return {.weights = true}; }

  void compute(Vertex& vertex, Messages offers) const override {
    vertex.halt();
    if (vertex.superstep() == 0) {
      vertex.value() = INFINITY;
      vertex.send(*source, 0);  // This also fails the run if there is no such vertex.
    }
    if (offers.empty() || offers[0] >= vertex.value()) return;
    vertex.value() = offers[0];
    for (const auto edge : vertex.edges()) vertex.send(edge, offers[0] + edge.value());
  }
};

int main(int argc, char** argv) { return understudy::main<ShortestPaths>(argc, argv); }
