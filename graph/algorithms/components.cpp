// Each ghost tells its owner the root that it has here. The pairs of roots that this yields are a
// graph, mostly tiny, which every worker gets whole and solves for itself.
#include "understudy/algorithms/components.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace understudy {
namespace {

/// The indices of two vertices in one component.
struct Link {
  bool operator==(const Link&) const = default;

  std::uint32_t a;
  std::uint32_t b;
};

/// The fewest links with the same components: from each index `a`, ascending, to the least `b`.
std::vector<Link> spanning_links(std::span<const Link> links) {
  std::vector<std::uint32_t> indices;
  for (const Link& link : links) indices.insert(indices.end(), {link.a, link.b});
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  const auto place = [&](std::uint32_t index) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(indices, index) - indices.begin());
  };
  std::vector<std::uint32_t> parents(indices.size());
  std::iota(parents.begin(), parents.end(), 0);
  const UnionFind sets({parents.data(), parents.size()});
  for (const Link& link : links) sets.join(place(link.a), place(link.b));
  std::vector<Link> spanning;
  for (std::uint32_t at = 0; at < indices.size(); ++at) {
    if (sets.root(at) != at) spanning.push_back({indices[at], indices[sets.root(at)]});
  }
  return spanning;
}

std::vector<Link> links_through_ghosts(Step& step, const LocalGraph& graph,
                                       std::span<const Slot> roots) {
  // A ghost that is alone here has nothing to tell.
  std::vector<std::uint8_t> has_own(graph.slots());
  for (const Slot root : graph.own_part(roots)) has_own[root] = 1;
  std::vector<Slot> ghosts(graph.slots() - graph.own().size() + 1);
  Slot* next = ghosts.data();
  for (int peer = 0; peer < graph.workers(); ++peer) {
    if (peer == graph.worker()) continue;
    for (const Slot ghost : graph.slots_of(peer)) {
      *next = ghost;
      next += has_own[roots[ghost]];
    }
  }
  std::vector<Link> links;
  graph.send_to_owners(
      step, {ghosts.data(), next}, [&](std::size_t i) { return graph.index(roots[ghosts[i]]); },
      [&](Slot vertex, std::uint32_t there) {
        const Link link{there, graph.index(roots[vertex])};
        if (link.a != link.b && (links.empty() || links.back() != link)) links.push_back(link);
      });
  return links;
}

std::optional<Slot> find_slot(const LocalGraph& graph, std::uint32_t index) {
  Slot low = 0;
  for (auto high = static_cast<Slot>(graph.slots()); low < high;) {
    const Slot middle = low + (high - low) / 2;
    graph.index(middle) < index ? low = middle + 1 : high = middle;
  }
  return low < graph.slots() && graph.index(low) == index ? std::optional(low) : std::nullopt;
}

}  // namespace

ComponentFinder::ComponentFinder(const LocalGraph& graph)
    : graph_(graph), roots_(graph.slots()), done_(graph.own().size()), labels_(graph.own().size()) {
  if (!graph.is_undirected()) throw FatalError("a ComponentFinder needs an undirected graph");
  std::iota(roots_.begin(), roots_.end(), 0);
  const std::span<std::int64_t> labels(labels_);
  for (const Slot vertex : graph.own()) {
    labels[graph.own().place(vertex)] = graph.id(vertex);
    const std::uint64_t degree = graph.out(vertex).size();
    if (degree > own_hub_ >> 32U) own_hub_ = degree << 32U | graph.index(vertex);
  }
}

std::optional<Slot> ComponentFinder::find_hub(Step& step) const {
  return find_slot(graph_, static_cast<std::uint32_t>(step.all_reduce(own_hub_, Step::kMax)));
}

void ComponentFinder::label(Step& step) {
  const LocalGraph& graph = graph_;
  const std::span<const Slot> roots(std::as_const(roots_));
  const std::vector<Link> own_links = spanning_links(links_through_ghosts(step, graph, roots));
  std::vector<Slot> linked;
  std::vector<std::uint32_t> least;
  for (const Link& link : spanning_links(step.all_gather(std::span(own_links)))) {
    const std::optional<Slot> slot = find_slot(graph, link.a);
    if (!slot || roots[*slot] != *slot) continue;
    linked.push_back(*slot);
    least.push_back(link.b);
  }
  const std::vector<std::int64_t> least_ids =
      graph.look_up(step, least, [&](Slot vertex) { return graph.id(vertex); });

  std::int64_t* next = labels_.data();
  std::size_t last_root = graph.slots();
  std::int64_t last_id = 0;
  for (const Slot root : graph.own_part(roots)) {
    if (root != last_root) {
      const auto found = std::ranges::lower_bound(linked, root);
      const bool is_linked = found != linked.end() && *found == root;
      last_id = is_linked ? least_ids[found - linked.begin()] : graph.id(root);
      last_root = root;
    }
    *next++ = last_id;
  }
}

}  // namespace understudy
