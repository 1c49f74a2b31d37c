#include "benchmarks/suite/numerics.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace understudy::benchmarks {
namespace {

constexpr double kDiffusion = 2;
constexpr float kLearningRate = 1e-4F;

// From -1/2 to 1/2.
float noise(std::uint64_t key) {
  key = (key + 1) * 0x9e3779b97f4a7c15U;
  key = (key ^ (key >> 32U)) * 0xbf58476d1ce4e5b9U;
  return static_cast<float>(key >> 40U) * 0x1p-24F - 0.5F;
}

// Independent partial sums, so that the compiler may use vector instructions.
template <class T>
T dot(const T* a, const T* b, std::size_t count) {
  std::array<T, 64 / sizeof(T)> sums{};
  const std::size_t whole = count - count % sums.size();
  for (std::size_t at = 0; at < whole; at += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane)
      sums[lane] += a[at + lane] * b[at + lane];
  }
  T sum = 0;
  for (std::size_t at = whole; at < count; ++at) sum += a[at] * b[at];
  for (const T part : sums) sum += part;
  return sum;
}

template <class T>
void add_scaled(T* to, T factor, const T* values, std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) to[at] += factor * values[at];
}

}  // namespace

Slab::Slab(std::size_t size, int worker, int workers)
    : size_(size),
      plane_((size + 2) * (size + 2)),
      first_(size * worker / workers),
      planes_(size * (worker + 1) / workers - first_) {}

Slab::Field Slab::first_temperature() const {
  Field u = zeros();
  for (std::size_t i = 1; i <= planes_; ++i) {
    for (std::size_t j = 1; j <= size_; ++j) {
      for (std::size_t k = 1; k <= size_; ++k) {
        const std::size_t at = i * plane_ + j * (size_ + 2) + k;
        u[at] = 1 + noise(first_ * plane_ + at);
      }
    }
  }
  return u;
}

double Slab::begin(Field& u, Field& r, Field& p) const {
  r = p = u;
  std::ranges::fill(u, 0);
  return dot(&r[plane_], &r[plane_], planes_ * plane_);
}

double Slab::multiply(const Field& p, Field& q) const {
  const std::size_t row = size_ + 2;
  double sum = 0;
  for (std::size_t i = 1; i <= planes_; ++i) {
    for (std::size_t j = 1; j <= size_; ++j) {
      const std::size_t first = i * plane_ + j * row + 1;
      for (std::size_t at = first; at < first + size_; ++at) {
        const double around =
            p[at - 1] + p[at + 1] + p[at - row] + p[at + row] + p[at - plane_] + p[at + plane_];
        q[at] = p[at] + kDiffusion * (6 * p[at] - around);
      }
    }
    sum += dot(&p[i * plane_], &q[i * plane_], plane_);
  }
  return sum;
}

double Slab::descend(double alpha, const Field& p, const Field& q, Field& u, Field& r) const {
  double sum = 0;
  for (std::size_t first = plane_; first <= planes_ * plane_; first += plane_) {
    add_scaled(&u[first], alpha, &p[first], plane_);
    add_scaled(&r[first], -alpha, &q[first], plane_);
    sum += dot(&r[first], &r[first], plane_);
  }
  return sum;
}

void Slab::turn(double beta, const Field& r, Field& p) const {
  for (std::size_t at = plane_; at < (planes_ + 1) * plane_; ++at) p[at] = r[at] + beta * p[at];
}

std::vector<float> Perceptron::first_weights() {
  std::vector<float> weights(kWeights);
  for (std::size_t at = 0; at < kWeights; ++at) weights[at] = noise(at) / 10;
  return weights;
}

// The hidden layer's rows of weights come first, and then the output layer's.
double Perceptron::differentiate(std::span<const float> weights, int worker, int step,
                                 std::span<float> gradient) {
  std::vector<float> inputs(kBatch * kInputs);
  const std::uint64_t key = (std::uint64_t{1} + worker) << 48U | std::uint64_t{1} * step << 20U;
  for (std::size_t at = 0; at < inputs.size(); ++at) inputs[at] = noise(key + at);

  std::vector<float> hidden(kBatch * kHidden);
  for (std::size_t h = 0; h < kHidden; ++h) {
    for (std::size_t b = 0; b < kBatch; ++b) {
      hidden[b * kHidden + h] =
          std::max(0.0F, dot(&weights[h * kInputs], &inputs[b * kInputs], kInputs));
    }
  }

  // The network is to reproduce its first inputs.
  std::vector<float> back(kBatch * kHidden);
  double squares = 0;
  for (std::size_t o = 0; o < kOutputs; ++o) {
    const std::size_t row = (kInputs + o) * kHidden;
    std::fill_n(&gradient[row], kHidden, 0);
    for (std::size_t b = 0; b < kBatch; ++b) {
      const float error =
          dot(&weights[row], &hidden[b * kHidden], kHidden) - inputs[b * kInputs + o];
      squares += error * error;
      add_scaled(&gradient[row], error, &hidden[b * kHidden], kHidden);
      add_scaled(&back[b * kHidden], error, &weights[row], kHidden);
    }
  }
  for (std::size_t h = 0; h < kHidden; ++h) {
    std::fill_n(&gradient[h * kInputs], kInputs, 0);
    for (std::size_t b = 0; b < kBatch; ++b) {
      const float slope = hidden[b * kHidden + h] > 0 ? back[b * kHidden + h] : 0;
      add_scaled(&gradient[h * kInputs], slope, &inputs[b * kInputs], kInputs);
    }
  }
  return squares;
}

void Perceptron::descend(std::span<float> weights, std::span<const float> gradient) {
  add_scaled(weights.data(), -kLearningRate, gradient.data(), kWeights);
}

}  // namespace understudy::benchmarks
