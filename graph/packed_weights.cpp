#include "graph/packed_weights.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace understudy::engine {
namespace {

template <class T>
bool holds_exactly(double weight) {
  if (std::is_unsigned_v<T> && std::signbit(weight)) return false;
  return std::abs(weight) <= std::numeric_limits<T>::max() && static_cast<T>(weight) == weight;
}

// By memcpy, because `narrow` stores over values of another type.
template <class T>
void store_as(std::byte* weights, std::size_t edge, double weight) {
  const auto value = static_cast<T>(weight);
  std::memcpy(weights + edge * sizeof value, &value, sizeof value);
}

// The least width in which `weights[0]` to `weights[count - 1]` keep their bits.
std::size_t least_width(EdgeWeights weights, std::size_t count) {
  if (weights.width() == 1) return 1;
  std::size_t edge = 0;
  while (edge < count && holds_exactly<std::uint8_t>(weights[edge])) ++edge;
  if (edge == count) return sizeof(std::uint8_t);
  while (edge < count && holds_exactly<std::uint16_t>(weights[edge])) ++edge;
  if (edge == count) return sizeof(std::uint16_t);
  while (edge < count && holds_exactly<float>(weights[edge])) ++edge;
  return edge == count ? sizeof(float) : sizeof(double);
}

}  // namespace

void PackedWeights::set(std::size_t edge, std::size_t width, double weight) {
  switch (width) {
    case sizeof(std::uint8_t): return store_as<std::uint8_t>(data(), edge, weight);
    case sizeof(std::uint16_t): return store_as<std::uint16_t>(data(), edge, weight);
    case sizeof(float): return store_as<float>(data(), edge, weight);
    default: return store_as<double>(data(), edge, weight);
  }
}

void PackedWeights::narrow(std::size_t edges) {
  const EdgeWeights wide = view(edges);
  const std::size_t width = least_width(wide, edges);
  if (!wide || width == wide.width()) return;
  for (std::size_t edge = 0; edge < edges; ++edge) set(edge, width, wide[edge]);
  shrink(edges * width);
}

}  // namespace understudy::engine
