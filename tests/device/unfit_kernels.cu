// Kernels that could not run on a device. With each macro the file must fail to compile, and
// without any it must compile.
#include <algorithm>
#include <bit>

#include "understudy/graph_actor.hpp"
#include "understudy/sort.hpp"

inline double on_the_host() { return 1; }
inline double host_variable = 1;

struct HostFunctor {
  void operator()(int index) const { out[index] = 1; }
  double operator()(double value) const { return -value; }
  understudy::View<double> out;
};

struct Unfit : understudy::GraphActor {
  VertexState<double> value{this, "value"};
  double member = 1;

  void superstep(Step& /*step*/) override {
    const auto out = value.write();
#if defined(CAPTURE_THIS)
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { out[v] = member; });
#elif defined(CALL_THE_HOST)
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { out[v] = on_the_host(); });
#elif defined(CALL_POPCOUNT)
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { out[v] = std::popcount(unsigned{v}); });
#elif defined(CALL_COPY)
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { std::copy(&out[0], &out[1], &out[v]); });
#elif defined(READ_A_GLOBAL)
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { out[v] = host_variable; });
#elif defined(USE_LONG_DOUBLE)
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) {
      const long double wide = out[v];
      out[v] = static_cast<double>(wide * wide);
    });
#elif defined(BE_A_HOST_FUNCTOR)
    understudy::for_each_index(1, HostFunctor{out});
#elif defined(SORT_BY_A_HOST_FUNCTOR)
    understudy::sort_by_key(out, HostFunctor{out});
#else
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { out[v] = std::fmin(std::sqrt(out[v]), 2.0); });
#endif
  }
};
