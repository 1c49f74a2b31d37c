// Jobs that put each primitive to work. This file is built for the emulated GPU and for a real one.
#include <cstdint>
#include <numeric>

#include "understudy/actor.hpp"
#include "understudy/device.hpp"
#include "understudy/graph_actor.hpp"
#include "understudy/main.hpp"
#include "understudy/sort.hpp"
#include "understudy/stencil.hpp"

// x -> scale * x + shift. Composing two depends on their order.
struct Affine {
  std::uint64_t scale;
  std::uint64_t shift;
};

// Every number in it is whole, so any device must give the same bytes.
struct Primitives : understudy::Actor<> {
  Parameter<int> size{this, "size", 1000, "Values"};
  Parameter<int> columns{this, "columns", 1, "Of the grid that they make"};
  Random random{this};
  ArrayState<std::int64_t> whole{this, "whole"};
  ArrayState<double> real{this, "real"};
  State<std::vector<double>> figures{this, "figures"};
  State<bool> was_on_device{this, "was_on_device"};

  void load(Loading& /*loading*/) override {
    whole.resize(*size);
    real.resize(*size);
    std::iota(real.begin(), real.end(), 0);
  }

  void superstep(Step& step) override {
    *was_on_device = understudy::on_device();
    if (step.number() == 0) draw();
    if (step.number() == 1) fold();
    if (step.number() == 2) put_in_order();
    if (step.number() == 3) step.halt();
  }

  void draw() {
    const auto dice = random.stream();
    const auto w = whole.write();
    understudy::for_each_index(
        *size,
        UNDERSTUDY_KERNEL(int at) { w[at] = static_cast<std::int64_t>(dice(at).below(999)); });
    understudy::apply_stencil(
        real, *columns, UNDERSTUDY_KERNEL(understudy::Neighbours<double> cell) {
          return cell.centre + 2 * cell.above - 3 * cell.below + 4 * cell.left - 5 * cell.right;
        });
    // The host and the device take turns at one array.
    if (*size > 0) whole[0] += 1000;
    if (*size > 2) whole.write().part(1, 2).set(whole.read().part(0, 1).get());
  }

  void fold() {
    const auto w = whole.write();
    const auto sum = understudy::sum_over_indices(
        *size, UNDERSTUDY_KERNEL(int at) { return ++w[at]; });
    const Affine chain = understudy::reduce_over_indices(
        *size, Affine{1, 0},
        UNDERSTUDY_KERNEL(Affine a, Affine b) {
          return Affine{a.scale * b.scale, a.shift * b.scale + b.shift};
        },
        UNDERSTUDY_KERNEL(int at) {
          return Affine{3, static_cast<std::uint64_t>(w[at])};
        });
    *figures = understudy::sum_arrays(
        *size, 7, UNDERSTUDY_KERNEL(int at, View<double> sums) { sums[w[at] % 7] += at; });
    figures->push_back(static_cast<double>(sum));
    figures->push_back(static_cast<double>(chain.shift % 1'000'003));
  }

  void put_in_order() {
    understudy::sort_by_key(
        whole.write(), UNDERSTUDY_KERNEL(std::int64_t value) { return value % 10; });
    figures->push_back(static_cast<double>(understudy::exclusive_scan(whole.write())));
    figures->push_back(understudy::exclusive_scan(real.write()));
  }

  void finish(Output& output) override {
    output.write({{"whole", whole}, {"real", real}});
    for (std::size_t at = 0; at < figures->size(); ++at) {
      output.result("figure " + std::to_string(at), (*figures)[at]);
    }
    output.result("on_device", *was_on_device ? 1 : 0);
  }
};

// The graph's own views, and the other types of published and spreading values.
struct Views : understudy::GraphActor {
  Published<std::int64_t> shown{this, "shown"};
  Frontier<float> near{this, "near"};
  VertexState<std::int64_t> total{this, "total"};

  Needs needs() const override { return {.out_edges = true, .weights = true}; }

  void superstep(Step& step) override {
    if (step.number() == 1 && own_vertices() > 0) near.offer(0, 0.5F);
    near.push(UNDERSTUDY_KERNEL(float so_far, double weight) {
      return so_far + static_cast<float>(weight);
    });
    const auto id = ids();
    const auto t = total.write();
    // Worker 1 shows nothing, and so adds nothing.
    if (step.number() == 0 && worker() != 1) {
      const auto s = shown.write();
      for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { s[v] = id[v]; });
    }
    const auto in = shown.incoming_sums();
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { t[v] += in[v]; });
    if (step.number() == 2) step.snapshot().write(out_edges());
    if (step.number() < 3 || !near.settled()) return;
    const auto edges = out_edges();
    const auto degree = out_degrees();
    const auto distance = near.read();
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) {
      for (std::size_t edge = 0; edge < degree[v]; ++edge) t[v] += edges.target(v, edge);
      if (distance[v] < 1e9F) t[v] += static_cast<std::int64_t>(2 * distance[v]);
    });
    step.halt();
  }

  void finish(Output& output) override { output.write(total); }
};

// Collectives on arrays that are on the device, in a graph job. Every number is whole.
struct Together : understudy::GraphActor {
  VertexState<std::int64_t> total{this, "total"};

  void superstep(Step& step) override {
    const Block<2> block(*this, {12, 13}, 1, {true, true});
    const auto own = static_cast<std::int64_t>(own_vertices()) + step.number();
    Array<std::int64_t> grid(block.cells());
    Array<std::int64_t> sums(9000);
    const auto g = grid.write();
    const auto s = sums.write();
    understudy::for_each_index(
        grid.size(), UNDERSTUDY_KERNEL(std::int64_t at) { g[at] = own * at; });
    understudy::for_each_index(
        sums.size(), UNDERSTUDY_KERNEL(std::int64_t at) { s[at] = own + at; });
    block.exchange_halo(step, g);
    step.all_reduce(s);
    step.broadcast(s.part(0, 5), workers() - 1);
    std::int64_t heard = 0;
    for (const std::int64_t cell : step.all_gather(grid.read()))
      heard = (3 * heard + cell) % 99'991;
    const auto t = total.write();
    for_each_vertex(
        UNDERSTUDY_KERNEL(Vertex v) { t[v] += heard + s[v % 9000] + g[block.at(-1, -1)]; });
    if (step.number() == 3) step.halt();
  }

  void finish(Output& output) override { output.write(total); }
};

// What only a GPU refuses.
struct Careless : understudy::Actor<> {
  Parameter<bool> reads_on_host{this, "reads-on-host", false, "Index a view outside a kernel"};
  Array<int> values{4};
  std::vector<int> on_host{1, 2, 3, 4};

  void superstep(Step& step) override {
    const auto v = values.write();
    const int* forgotten = on_host.data();
    if (*reads_on_host) step.log(std::to_string(v[0]));
    understudy::for_each_index(
        4, UNDERSTUDY_KERNEL(int at) { v[at] = forgotten[at]; });
    step.halt();
  }
};

struct Stay : Careless {
  bool runs_on_devices() const override { return false; }
};

int main(int argc, char** argv) {
  return understudy::main<Primitives, Views, Together, Careless, Stay>(argc, argv);
}
