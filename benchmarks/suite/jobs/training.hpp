// Minibatch gradient descent on a million floats, with one step in each superstep.
#pragma once

#include <vector>

#include "benchmarks/suite/numerics.hpp"
#include "understudy/actor.hpp"

namespace understudy::benchmarks {

struct Training : Actor<> {
  static constexpr const char* kName = "training";
  static constexpr const char* kSummary = "Trains a perceptron, and sums its gradients";
  Parameter<int> steps{this, "steps", 400, "Minibatches", {1}};
  Parameter<bool> aggregate{this, "aggregate", false, "Use an ArraySum in place of all_reduce"};
  State<std::vector<float>> weights{this, "weights"};
  State<double> error{this, "error"};
  ArraySum<float> total{this, "total"};
  std::vector<float> gradient = std::vector<float>(Perceptron::kWeights);

  void load(Loading& /*loading*/) override { *weights = Perceptron::first_weights(); }

  void superstep(Step& step) override {
    if (!(*total).empty()) Perceptron::descend(*weights, *total);
    if (step.number() == *steps) return step.halt();
    *error =
        Perceptron::differentiate(*weights, worker(), static_cast<int>(step.number()), gradient);
    if (*aggregate) return total.add(gradient);
    step.all_reduce(std::span(gradient));
    Perceptron::descend(*weights, gradient);
  }

  void finish(Output& output) override {
    if (worker() == 0) output.result("answer", *error);
  }
};

}  // namespace understudy::benchmarks
