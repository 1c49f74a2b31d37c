// Data-parallel training of a small neural network by minibatch gradient descent. A superstep is
// one epoch. In each of its steps, every worker computes the gradient of a minibatch of its own,
// and one all-reduce sums them. The network learns whether a point lies inside a circle.
//
//     minibatch_training run --epochs 20 --report report.json
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "understudy/actor.hpp"
#include "understudy/main.hpp"

struct MinibatchTraining : understudy::Actor<> {
  Parameter<int> epochs{this, "epochs", 10, "Epochs to train for", {1}, kChangeable};
  Parameter<int> steps{this, "steps", 200, "Steps in an epoch", {1}};
  Parameter<int> batch{this, "batch", 16, "Points in each worker's minibatch", {1}};
  Parameter<double> rate{this, "rate", 0.5, "Learning rate", {0}, kChangeable};
  Random random{this};

  // Each hidden unit has two input weights, a bias and an output weight. The output's bias is last.
  static constexpr std::size_t kHidden = 16;
  State<std::vector<double>> weights{this, "weights"};
  State<double> accuracy{this, "accuracy"};
  Gauge loss{this, "loss"};

  struct Score {
    double loss = 0;
    double right = 0;
  };

  // Every worker draws the same first weights.
  void load(Loading& /*loading*/) override {
    for (std::size_t at = 0; at <= 4 * kHidden; ++at) {
      weights->push_back(random.stream()(at).normal());
    }
  }

  void superstep(Step& step) override {
    const double points = 1.0 * *batch * workers();
    double right = 0;
    for (int number = 0; number < *steps; ++number) {
      std::vector<double> gradient(weights->size());
      Score score;
      for (int point = 0; point < *batch; ++point) {
        learn(random.stream(number)(worker() * *batch + point), gradient, score);
      }
      step.all_reduce(std::span(gradient));
      for (std::size_t at = 0; at < gradient.size(); ++at) {
        (*weights)[at] -= *rate * gradient[at] / points;
      }
      loss.set(step.all_reduce(score.loss) / points);
      right += score.right;
    }
    *accuracy = step.all_reduce(right) / (points * *steps);
    if (step.number() + 1 >= *epochs) step.halt();
  }

  // Draws one point, and adds its gradient and its score.
  void learn(understudy::Draws draws, std::vector<double>& gradient, Score& score) const {
    const std::vector<double>& w = *weights;
    const double x = 2 * draws.uniform() - 1;
    const double y = 2 * draws.uniform() - 1;
    const bool inside = x * x + y * y < 0.6;

    std::array<double, kHidden> hidden{};
    double sum = w.back();
    for (std::size_t h = 0; h < kHidden; ++h) {
      hidden[h] = std::tanh(w[4 * h] * x + w[4 * h + 1] * y + w[4 * h + 2]);
      sum += w[4 * h + 3] * hidden[h];
    }
    const double chance = 1 / (1 + std::exp(-sum));
    score.loss -= std::log(inside ? chance : 1 - chance);
    score.right += (sum > 0) == inside ? 1 : 0;

    const double error = chance - (inside ? 1 : 0);
    gradient.back() += error;
    for (std::size_t h = 0; h < kHidden; ++h) {
      const double back = error * w[4 * h + 3] * (1 - hidden[h] * hidden[h]);
      gradient[4 * h] += back * x;
      gradient[4 * h + 1] += back * y;
      gradient[4 * h + 2] += back;
      gradient[4 * h + 3] += error * hidden[h];
    }
  }

  void finish(Output& output) override {
    if (worker() == 0) output.write({{"weight", *weights}});
    output.result("accuracy", *accuracy);
  }
};

int main(int argc, char** argv) { return understudy::main<MinibatchTraining>(argc, argv); }
