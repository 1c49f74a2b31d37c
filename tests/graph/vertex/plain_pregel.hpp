// Pregel's model on one thread, with maps and no shortcuts: the reference for VertexActor.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace understudy::testing {

/// Weights by source and target.
using PlainEdges = std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t>;

/// Ids are negative and positive, and have gaps. Low ones have the most edges.
inline PlainEdges random_edges(std::uint64_t seed, std::uint64_t vertices, std::size_t count) {
  std::mt19937_64 random(seed);
  const auto id = [](std::uint64_t number) { return 3 * static_cast<std::int64_t>(number) - 10; };
  PlainEdges edges;
  while (edges.size() < count) {
    const std::uint64_t source = random() % vertices;
    const std::uint64_t bound = 1 + random() % vertices;
    const std::uint64_t target = random() % bound;
    if (source != target) edges[{id(source), id(target)}] = 1 + random() % 9;
  }
  return edges;
}

inline std::string as_text(const PlainEdges& edges) {
  std::string text;
  for (const auto& [ends, weight] : edges) {
    text += std::to_string(ends.first) + ' ' + std::to_string(ends.second) + ' ' +
            std::to_string(weight) + '\n';
  }
  return text;
}

template <class Value, class Message>
class PlainPregel {
 public:
  struct Edge {
    std::int64_t target() const { return to; }
    std::int64_t value() const { return weight; }

    std::int64_t to;
    std::int64_t weight;
    std::size_t serial;
  };

  struct Vertex {
    std::int64_t id() const { return own_id; }
    Value& value() { return own_value; }
    std::int64_t superstep() const { return world->superstep_; }
    void halt() { halted = true; }
    const std::vector<Edge>& edges() const { return out; }

    void send(std::int64_t to, const Message& message) { world->mail_[to].push_back(message); }
    void send(const Edge& edge, const Message& message) { send(edge.to, message); }
    void send_along_edges(const Message& message) {
      for (const Edge& edge : out) send(edge, message);
    }
    void send_along_in_edges(const Message& message) {
      for (const std::int64_t source : sources) send(source, message);
    }

    void add_edge(std::int64_t to, std::int64_t weight) {
      next_out.push_back({to, weight, world->serials_++});
    }
    void remove_edge(const Edge& edge) {
      std::erase_if(next_out, [&](const Edge& own) { return own.serial == edge.serial; });
    }
    void set_edge_value(const Edge& edge, std::int64_t weight) {
      for (Edge& own : next_out) own.weight = own.serial == edge.serial ? weight : own.weight;
    }

    PlainPregel* world = nullptr;
    std::int64_t own_id = 0;
    Value own_value{};
    bool halted = false;
    std::vector<Edge> out;
    std::vector<Edge> next_out;
    std::vector<std::int64_t> sources;
  };

  explicit PlainPregel(const PlainEdges& edges) {
    for (const auto& [ends, weight] : edges) {
      vertex(ends.first).add_edge(ends.second, weight);
      vertex(ends.second).sources.push_back(ends.first);
    }
  }

  /// Wakes every vertex and calls `compute(vertex, messages)` until none is active.
  template <class Compute>
  void run_phase(const Compute& compute) {
    bool busy = true;
    for (superstep_ = 0; busy; ++superstep_) {
      std::map<std::int64_t, std::vector<Message>> mail = std::exchange(mail_, {});
      busy = false;
      for (auto& [id, vertex] : vertices) {
        if (superstep_ != 0 && vertex.halted && !mail.contains(id)) continue;
        vertex.halted = false;
        vertex.out = vertex.next_out;
        compute(vertex, mail[id]);
        busy = busy || !vertex.halted || !mail_.empty();
      }
    }
  }

  std::map<std::int64_t, Vertex> vertices;

 private:
  Vertex& vertex(std::int64_t id) {
    Vertex& found = vertices[id];
    found.world = this;
    found.own_id = id;
    return found;
  }

  std::map<std::int64_t, std::vector<Message>> mail_;
  std::int64_t superstep_ = 0;
  std::size_t serials_ = 0;
};

}  // namespace understudy::testing
