// A vertex program that does all that a vertex can, at random, and hashes all that it sees into its
// value. It runs both as a VertexActor and on the plain reference.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "understudy/vertex_actor.hpp"

namespace understudy::testing {

inline std::int64_t mix(std::int64_t a, std::int64_t b) {
  const auto block = detail::philox({static_cast<std::uint64_t>(a), 0}, b);
  return static_cast<std::int64_t>(block.low >> 24U);
}

/// It has padding, and is so long that a few hundred fill a batch.
struct Bulky {
  Bulky() = default;
  Bulky(std::int64_t from) : number(from) {}  // NOLINT(*-explicit-*): it stands in for a number.
  operator std::int64_t() const { return number; }  // NOLINT(*-explicit-*)

  char tag = 'b';
  std::int64_t number = 0;
  std::array<std::int64_t, 126> ballast{};
};

/// In phase 0 all vertices broadcast, in phase 1 most, and in phase 2 few. Then come edge changes.
inline constexpr std::int64_t kChurnPhases = 4;

template <class Vertex, class Draw>
void change_edges(Vertex& vertex, std::int64_t known_id, Draw& one_in) {
  for (const auto& edge : vertex.edges()) {
    if (one_in(5)) vertex.add_edge(edge.target(), 77);
    if (one_in(3)) vertex.remove_edge(edge);
    if (one_in(3)) vertex.set_edge_value(edge, vertex.value() % 100);
  }
  if (one_in(2)) vertex.add_edge(known_id, vertex.superstep());
}

/// `heard` stands for the vertex's messages, whatever their order.
template <class Vertex>
void churn(Vertex& vertex, std::int64_t phase, std::int64_t heard, std::int64_t known_id) {
  std::int64_t& value = vertex.value();
  value = mix(mix(value, heard), vertex.id() + vertex.superstep());
  for (const auto& edge : vertex.edges()) value = mix(value, 100 * edge.target() + edge.value());
  auto one_in = [draw = value](std::int64_t count) mutable {
    draw = mix(draw, 1);
    return draw % count == 0;
  };
  if (vertex.superstep() >= 3) return vertex.halt();
  if (!one_in(phase == 2 ? 50 : 3)) vertex.halt();
  if (phase == 2 && !one_in(vertex.superstep() == 0 ? 100 : 2)) return;
  if (phase == 0 || !one_in(4)) vertex.send_along_edges(value);
  if (one_in(9)) vertex.send_along_edges(value + 1);
  if (one_in(9)) vertex.send_along_in_edges(value + 2);
  if (one_in(9)) vertex.send(one_in(2) ? known_id : vertex.id(), value + 3);
  if (one_in(9) && vertex.edges().size() != 0) vertex.send(vertex.edges()[0], value + 4);
  if (phase == 3 && one_in(2)) change_edges(vertex, known_id, one_in);
}

template <class Messages>
std::int64_t digest(const Messages& messages) {
  std::int64_t sum = 0;
  for (const std::int64_t message : messages) sum += mix(message, 2);
  return sum;
}

template <class Message, class Combiner>
struct Churn : VertexActor<std::int64_t, Message, Combiner, std::int64_t> {
  using Base = VertexActor<std::int64_t, Message, Combiner, std::int64_t>;
  static constexpr const char* kName = "churn";

  Parameter<std::int64_t> known{this, "known", 0, "An id that is in the graph"};
  State<std::int64_t> phase{this, "phase"};

  GraphNeeds needs() const override { return {.weights = true}; }
  void compute(typename Base::Vertex& vertex, typename Base::Messages messages) const override {
    churn(vertex, *phase, digest(messages), *known);
  }
  bool next_phase() override { return ++*phase < kChurnPhases; }
};

}  // namespace understudy::testing
