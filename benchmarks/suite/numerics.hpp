// The arithmetic of the solver and of the training run. The jobs and the MPI program link the same
// compiled code, and differ only in how they communicate.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace understudy::benchmarks {

/// One worker's planes of a cube, for implicit heat by conjugate gradients. Every field has a
/// frame of one cell.
class Slab {
 public:
  using Field = std::vector<double>;

  static constexpr int kIterations = 25;  ///< In each time step.

  Slab(std::size_t size, int worker, int workers);

  Field zeros() const { return Field((planes_ + 2) * plane_); }
  Field first_temperature() const;

  /// Planes 0 and `planes() + 1` are the halo.
  std::span<double> plane(Field& field, std::size_t index) const {
    return {field.data() + index * plane_, plane_};
  }
  std::size_t planes() const { return planes_; }

  /// Sets r and p to u, and u to 0. Returns this slab's part of r.r.
  double begin(Field& u, Field& r, Field& p) const;
  /// Sets q to A p, and returns this slab's part of p.q.
  double multiply(const Field& p, Field& q) const;
  /// Moves u and r along p and q, and returns this slab's part of r.r.
  double descend(double alpha, const Field& p, const Field& q, Field& u, Field& r) const;
  void turn(double beta, const Field& r, Field& p) const;

 private:
  std::size_t size_;
  std::size_t plane_;
  std::size_t first_;
  std::size_t planes_;
};

/// A 784-1260-10 perceptron, which has a million weights.
struct Perceptron {
  static constexpr std::size_t kInputs = 784;
  static constexpr std::size_t kHidden = 1260;
  static constexpr std::size_t kOutputs = 10;
  static constexpr std::size_t kWeights = (kInputs + kOutputs) * kHidden;
  static constexpr std::size_t kBatch = 5;  ///< For each worker.

  static std::vector<float> first_weights();

  /// Sets `gradient` to that of one worker's minibatch in one step, and returns its squared error.
  static double differentiate(std::span<const float> weights, int worker, int step,
                              std::span<float> gradient);

  static void descend(std::span<float> weights, std::span<const float> gradient);
};

}  // namespace understudy::benchmarks
