// Heat in a cube whose faces are held at 0, by implicit time steps. Each step solves a linear
// system by conjugate gradients, as a plain loop with a halo exchange and two sums in it. Only the
// temperature outlives a time step, so only that is declared.
//
//     implicit_heat run --size 64 --steps 20 -o field.csv
#include <cmath>
#include <numbers>
#include <vector>

#include "understudy/actor.hpp"
#include "understudy/main.hpp"

struct ImplicitHeat : understudy::Actor<> {
  using Field = std::vector<double>;

  Parameter<int> size{this, "size", 32, "Cells along each edge", {1, 100'000}};
  Parameter<int> steps{this, "steps", 10, "Time steps", {1}, kChangeable};
  Parameter<double> rate{this, "rate", 1, "Diffusivity * time step / cell width^2", {0, 1e6}};
  Parameter<double> tolerance{this, "tolerance", 1e-10, "Relative residual to reach", {1e-15, 1}};

  State<Field> u{this, "u"};
  Gauge residual{this, "residual"};

  Block<3> block() const {
    const auto n = static_cast<std::size_t>(*size);
    return {*this, {n, n, n}};
  }

  // Calls `visit(place in a field, i, j, k)` for each of this worker's cells.
  template <class Visit>
  static void for_each_cell(const Block<3>& own, const Visit& visit) {
    for (std::size_t i = 0; i < own.size(0); ++i) {
      for (std::size_t j = 0; j < own.size(1); ++j) {
        for (std::size_t k = 0; k < own.size(2); ++k) {
          visit(own.at(i, j, k), own.first(0) + i, own.first(1) + j, own.first(2) + k);
        }
      }
    }
  }

  // A broad hump with a ripple on it.
  void load(Loading& /*loading*/) override {
    const auto wave = [&](std::size_t index, int peaks) {
      return std::sin(peaks * std::numbers::pi * static_cast<double>(index + 1) / (*size + 1));
    };
    u->resize(block().cells());
    for_each_cell(block(), [&](std::size_t at, std::size_t i, std::size_t j, std::size_t k) {
      (*u)[at] = wave(i, 1) * wave(j, 1) * wave(k, 1) + wave(i, 2) * wave(j, 3) * wave(k, 4) / 2;
    });
  }

  // Solves (1 - rate * Laplacian) x = u.
  void superstep(Step& step) override {
    const Block<3> own = block();
    Field x(own.cells()), r = *u, p = *u, q(own.cells());
    double rho = dot(step, own, r, r);
    const double goal = *tolerance * *tolerance * rho;
    while (rho > goal) {
      own.exchange_halo(step, std::span(p));
      multiply(own, p, q);
      const double alpha = rho / dot(step, own, p, q);
      for_each_cell(own, [&](std::size_t at, auto...) {
        x[at] += alpha * p[at];
        r[at] -= alpha * q[at];
      });
      const double before = std::exchange(rho, dot(step, own, r, r));
      for_each_cell(own, [&](std::size_t at, auto...) { p[at] = r[at] + rho / before * p[at]; });
      residual.set(std::sqrt(rho));
    }
    *u = x;
    if (step.number() + 1 >= *steps) step.halt();
  }

  void multiply(const Block<3>& own, const Field& p, Field& q) const {
    for_each_cell(own, [&](std::size_t at, auto...) {
      double around = 0;
      for (std::size_t d = 0; d < 3; ++d) around += p[at - own.stride(d)] + p[at + own.stride(d)];
      q[at] = p[at] + *rate * (6 * p[at] - around);
    });
  }

  static double dot(Step& step, const Block<3>& own, const Field& a, const Field& b) {
    double sum = 0;
    for_each_cell(own, [&](std::size_t at, auto...) { sum += a[at] * b[at]; });
    return step.all_reduce(sum);
  }

  void finish(Output& output) override {
    for_each_cell(block(), [&](std::size_t at, std::size_t i, std::size_t j, std::size_t k) {
      output.write_row({"i", "j", "k", "u"}, i, j, k, (*u)[at]);
    });
  }
};

int main(int argc, char** argv) { return understudy::main<ImplicitHeat>(argc, argv); }
