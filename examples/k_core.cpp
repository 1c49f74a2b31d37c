// A job with phases: each vertex's core number. Phase k peels off the vertices that have at most k
// neighbours left, which may bring others down to k, until no such vertex remains.
//
//     k_core run graph.txt
#include "understudy/main.hpp"
#include "understudy/vertex_actor.hpp"

struct Peeling {
  std::int64_t lost_neighbours = 0;
  std::int64_t core = -1;  // Until it is peeled.
};

struct KCore : understudy::VertexActor<Peeling, std::int64_t, understudy::CombineSum> {
  State<std::int64_t> k{this, "k"};
  State<std::int64_t> gone{this, "gone"};
  Sum<std::int64_t> peeled{this, "peeled"};

  Needs needs() const override { return {.undirected = true}; }

  void compute(Vertex& vertex, Messages losses) const override {
    vertex.halt();
    auto& [lost, core] = vertex.value();
    for (const std::int64_t loss : losses) lost += loss;
    if (core >= 0 || static_cast<std::int64_t>(vertex.edges().size()) - lost > *k) return;
    core = *k;
    vertex.add(peeled, 1);
    vertex.send_along_edges(1);
  }

  void before_vertices(Step& /*step*/) override { *gone += *peeled; }

  bool next_phase() override {
    ++*k;
    return *gone < total_vertices();
  }

  void finish(Output& output) override { write_values(output, "core", &Peeling::core); }
};

int main(int argc, char** argv) { return understudy::main<KCore>(argc, argv); }
