#include "graph/algorithms/oriented.hpp"

#include <atomic>
#include <numeric>
#include <utility>

namespace understudy::engine {
namespace {

constexpr std::size_t kRowsPerTask = 512;

}  // namespace

Oriented::Oriented(const LocalGraph& graph, std::span<const std::uint32_t> degrees)
    : graph_(graph),
      degrees_(degrees),
      ranks_(degrees.size()),
      slots_(degrees.size() + 1),
      lists_(degrees.size()),
      lengths_(degrees.size()) {
  rank_vertices();
  const auto own_degrees = graph.own_part(degrees);
  const std::size_t most_ways = graph.is_undirected() ? 1 : 2;
  entries_.resize(most_ways *
                  std::accumulate(own_degrees.begin(), own_degrees.end(), std::size_t{0}));
  std::atomic<std::size_t> used = 0;
  for_each_range(graph.own().size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    const Slots rows(graph.own()[begin], end - begin);
    std::size_t room = 2;
    for (const Slot self : rows) room += 2 * std::size_t{degrees[self]};
    HostArray<std::uint32_t> all(room);
    std::uint32_t* next = all.data();
    for (const Slot self : rows) {
      std::uint32_t* const list = next;
      for_each_neighbour(graph, self, [&, own = ranks_[self]](Slot slot, unsigned ways) {
        const std::uint32_t rank = ranks_[slot];
        next[0] = next[1] = rank;
        next += ways * static_cast<unsigned>(rank < own);
      });
      std::sort(list, next);
      lengths_[self] = static_cast<std::uint32_t>(next - list);
    }
    std::uint32_t* list = entries_.data() + used.fetch_add(next - all.data());
    std::copy(all.data(), next, list);
    for (const Slot self : rows) lists_[self] = std::exchange(list, list + lengths_[self]);
  });
}

void Oriented::rank_vertices() {
  const std::span<const std::uint32_t> degrees = degrees_;
  if (degrees.empty()) return;
  std::vector<std::uint32_t> next(std::size_t{std::ranges::max(degrees)} + 1);
  for (const std::uint32_t degree : degrees) ++next[degree];
  std::exclusive_scan(next.rbegin(), next.rend(), next.rbegin(), std::uint32_t{1});
  for (std::uint32_t slot = 0; slot < degrees.size(); ++slot) {
    ranks_[slot] = next[degrees[slot]]++;
    slots_[ranks_[slot]] = slot;
  }
}

// Each thread has its own Counter.
template <bool kDirected>
class Oriented::Counter {
 public:
  Counter(const Oriented& oriented, std::span<std::uint64_t> links)
      : oriented_(oriented),
        links_(links),
        shared_(host_threads() > 1),
        cells_(oriented.slots_.size()) {}

  void count_with_middle(Slot self) {
    const std::uint32_t rank = oriented_.ranks_[self];
    if (oriented_.lengths_[self] == 0) return;
    find_later_neighbours(self);
    for (const std::uint32_t first : oriented_.list(self)) ++cells_[first];
    std::uint64_t own = 0;
    for (std::size_t i = 0; i < later_count_; ++i) {
      prefetch(i);
      const auto [slot, ways] = later_[i];
      if (oriented_.lengths_[slot] != 0) own += scan(slot, ways, rank);
    }
    add(self, own);
    for (const std::uint32_t first : oriented_.list(self)) {
      add(oriented_.slots_[first], std::exchange(cells_[first], 0) / kHit);
    }
  }

 private:
  struct Neighbour {
    std::uint32_t slot;
    std::uint32_t ways;
  };

  // A cell holds how many ways the middle vertex is joined to its rank and, above that, the links.
  using Cell = std::conditional_t<kDirected, std::uint64_t, std::uint32_t>;
  static constexpr Cell kHit = kDirected ? 4 : 2;
  static constexpr std::size_t kAhead = 4;

  void find_later_neighbours(Slot self) {
    const std::size_t room = std::size_t{oriented_.degrees_[self]} + 2 * kAhead;
    if (later_.size() < room) later_.resize(room);
    Neighbour* next = later_.data();
    for_each_neighbour(oriented_.graph_, self,
                       [&, own = oriented_.ranks_[self]](auto slot, auto ways) {
                         *next = {slot, ways};
                         next += oriented_.ranks_[slot] > own ? 1 : 0;
                       });
    later_count_ = next - later_.data();
  }

  // Past the end lie earlier neighbours, whose lists do no harm to fetch. Unless this is inlined,
  // g++ finds that it has no effect and drops the call.
  [[gnu::always_inline]] void prefetch(std::size_t i) const {
    const std::uint32_t far = later_[i + 2 * kAhead].slot;
    __builtin_prefetch(&oriented_.lists_[far]);
    __builtin_prefetch(&oriented_.lengths_[far]);
    __builtin_prefetch(&links_[far]);
    const std::uint32_t near = later_[i + kAhead].slot;
    const std::span<const std::uint32_t> list = oriented_.list(near);
    for (std::size_t at = 0; at < std::min<std::size_t>(list.size(), 128); at += 16) {
      __builtin_prefetch(&list[at]);
    }
  }

  // Counts the triangles with a later neighbour, whose list has `rank`. Returns the middle's links.
  std::uint64_t scan(std::uint32_t slot, Cell ways, std::uint32_t rank) {
    Cell* const cells = cells_.data();
    std::uint64_t middle = 0;
    std::uint64_t last = 0;
    std::uint32_t previous = 0;
    for (const std::uint32_t* entry = oriented_.lists_[slot]; *entry != rank; ++entry) {
      const std::uint32_t first = *entry;
      const Cell cell = cells[first];
      const Cell joined = cell % kHit;
      if constexpr (kDirected) {
        const Cell fresh = first != std::exchange(previous, first) ? 1 : 0;
        const Cell hit = joined != 0 ? 1 : 0;
        cells[first] = cell + kHit * ways * (hit & fresh);
        middle += hit;
        last += joined * fresh;
      } else {
        cells[first] = cell + kHit * joined;
        middle += joined;
      }
    }
    add(slot, kDirected ? last : middle);
    return middle;
  }

  void add(std::uint32_t slot, std::uint64_t links) const {
    links *= kDirected ? 1 : 2;
    if (!shared_) {
      links_[slot] += links;
    } else if (links != 0) {
      std::atomic_ref(links_[slot]).fetch_add(links, std::memory_order_relaxed);
    }
  }

  const Oriented& oriented_;
  std::span<std::uint64_t> links_;
  bool shared_;
  HostArray<Cell> cells_;  ///< By rank.
  std::vector<Neighbour> later_;
  std::size_t later_count_ = 0;
};

void Oriented::count_links(std::span<std::uint64_t> links) const {
  const std::size_t vertices = graph_.own().size();
  std::atomic<std::size_t> next = 0;
  const auto work = [&](auto counter) {
    for (std::size_t begin = 0; (begin = next.fetch_add(kRowsPerTask)) < vertices;) {
      for (std::size_t vertex = begin; vertex < std::min(begin + kRowsPerTask, vertices);
           ++vertex) {
        counter.count_with_middle(graph_.own()[vertex]);
      }
    }
  };
  const std::size_t tasks = std::min<std::size_t>(host_threads(), vertices / kRowsPerTask + 1);
  for_each_range(tasks, 1, [&](std::size_t /*begin*/, std::size_t /*end*/) {
    graph_.is_undirected() ? work(Counter<false>(*this, links)) : work(Counter<true>(*this, links));
  });
}

}  // namespace understudy::engine
