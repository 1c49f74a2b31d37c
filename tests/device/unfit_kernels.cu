// Kernels that could not run on a device. Each must fail to compile.
#include "understudy/graph_actor.hpp"

inline double on_the_host() { return 1; }

struct Unfit : understudy::GraphActor {
  VertexState<double> value{this, "value"};
  double member = 1;

  void superstep(Step& /*step*/) override {
    const auto out = value.write();
#ifdef CAPTURES_THIS
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { out[v] = member; });
#else
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { out[v] = on_the_host(); });
#endif
  }
};
