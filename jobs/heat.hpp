// Heat in a square grid whose top edge is held at 1 and whose other edges at 0, by Jacobi's
// method. Each worker has a band of rows, and trades its first and last with the workers beside it.
#pragma once
#include <algorithm>

#include "understudy/actor.hpp"
#include "understudy/stencil.hpp"

struct Heat : understudy::Actor<double> {
  static constexpr const char* kSummary = "Spreads heat from the top edge of a square grid";
  Parameter<int> size{this, "size", 256, "Cells along each side", {1, 1'000'000}};
  Parameter<int> iterations{this, "iterations", 100, "Time steps", {0}, kChangeable};
  ArrayState<double> field{this, "field"};  // The band, within a frame of one cell.

  int bands() const { return std::min(workers(), *size); }
  std::size_t first_row(int band) const {
    return std::size_t{1} * *size * std::min(band, bands()) / bands();
  }
  std::size_t rows() const { return first_row(worker() + 1) - first_row(worker()); }
  View<double> row(std::size_t index) { return field.write().part(index * (*size + 2) + 1, *size); }

  bool accepts_top() const override { return false; }
  bool gains_from_device(std::optional<std::uint64_t> /*bytes*/) const override {
    return 1.0 * *size * *size * *iterations >= 1e10;  // Some seconds on a CPU.
  }
  void before_run(Launch& launch) override { launch.expect_supersteps(std::max(*iterations, 1)); }

  void load(Loading& /*loading*/) override {
    field.resize((rows() + 2) * (*size + 2));
    std::ranges::fill(field, 0);  // Or the first sweep would wait for every page.
    if (worker() == 0) row(0).set(std::vector<double>(*size, 1));
  }

  void superstep(Step& step) override {
    if (step.number() + 1 >= *iterations) step.halt();
    if (*iterations == 0) return;
    row(0).set(inbox().from(worker() - 1));
    row(rows() + 1).set(inbox().from(worker() + 1));
    understudy::apply_stencil(
        field, *size + 2, UNDERSTUDY_KERNEL(understudy::Neighbours<double> cell) {
          return 0.25 * ((cell.above + cell.below) + (cell.left + cell.right));
        });
    if (step.halted() || rows() == 0) return;
    if (worker() > 0) send(worker() - 1, row(1).get());
    if (worker() + 1 < bands()) send(worker() + 1, row(rows()).get());
  }

  void finish(Output& output) override {
    for (std::size_t index = 1; index <= rows(); ++index) output.write_array(row(index), *size);
  }
};
