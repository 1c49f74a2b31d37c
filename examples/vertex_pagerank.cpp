// PageRank as a vertex program. The rank of a vertex without edges is shared among all.
//
//     vertex_pagerank run graph.txt --iterations 20
#include "understudy/main.hpp"
#include "understudy/vertex_actor.hpp"

struct PageRank : understudy::VertexActor<double, double, understudy::CombineSum> {
  Parameter<int> iterations{this, "iterations", 20, "Rounds to run", {0}};
  Parameter<double> damping{this, "damping", 0.85, "Chance of following an edge", {0, 1}};
  Sum<double> dangling{this, "dangling"};

  void compute(Vertex& vertex, Messages shares) const override {
    const double d = vertex.superstep() == 0 ? 0 : *damping;  // Superstep 0 spreads rank evenly.
    double rank = (1 - d + d * *dangling) / static_cast<double>(total_vertices());
    for (const double share : shares) rank += d * share;
    vertex.value() = rank;

    if (vertex.superstep() == *iterations) return vertex.halt();
    const auto degree = static_cast<double>(vertex.edges().size());
    if (degree == 0) return vertex.add(dangling, rank);
    vertex.send_along_edges(rank / degree);
  }
};

int main(int argc, char** argv) { return understudy::main<PageRank>(argc, argv); }
