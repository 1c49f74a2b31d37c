#include "graph/primitives/oriented.hpp"

#include <atomic>
#include <numeric>
#include <utility>

#include "kernels/threads.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kRowsPerTask = 512;

}  // namespace

Oriented::Oriented(const Partition& partition, std::uint32_t first_own,
                   std::span<const std::uint32_t> degrees)
    : partition_(partition),
      first_own_(first_own),
      ranks_(degrees.size()),
      numbers_(degrees.size() + 1),
      lists_(degrees.size()),
      lengths_(degrees.size()),
      entries_(partition.in_edges.items.size() + partition.out_edges.items.size()) {
  rank_vertices(degrees);
  std::atomic<std::size_t> used = 0;
  detail::parallel_chunks(
      partition.ids.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
        std::size_t room = 2;
        for (std::size_t vertex = begin; vertex < end; ++vertex)
          room += 2 * std::size_t{degrees[first_own + vertex]};
        Array<std::uint32_t> all(room);
        std::uint32_t* next = all.data();
        for (auto vertex = static_cast<std::uint32_t>(begin); vertex < end; ++vertex) {
          const std::uint32_t self = first_own + vertex;
          std::uint32_t* const list = next;
          for_each_neighbour(partition, vertex, self,
                             [&, own = ranks_[self]](auto number, auto ways) {
                               const std::uint32_t rank = ranks_[number];
                               next[0] = next[1] = rank;
                               next += ways * static_cast<unsigned>(rank < own);
                             });
          std::sort(list, next);
          lengths_[self] = static_cast<std::uint32_t>(next - list);
        }
        std::uint32_t* list = entries_.data() + used.fetch_add(next - all.data());
        std::copy(all.data(), next, list);
        for (std::size_t self = first_own + begin; self < first_own + end;
             list += lengths_[self++]) {
          lists_[self] = list;
        }
      });
}

void Oriented::rank_vertices(std::span<const std::uint32_t> degrees) {
  if (degrees.empty()) return;
  std::vector<std::uint32_t> next(std::size_t{std::ranges::max(degrees)} + 1);
  for (const std::uint32_t degree : degrees) ++next[degree];
  std::exclusive_scan(next.rbegin(), next.rend(), next.rbegin(), std::uint32_t{1});
  for (std::uint32_t number = 0; number < degrees.size(); ++number) {
    ranks_[number] = next[degrees[number]]++;
    numbers_[ranks_[number]] = number;
  }
}

// Each thread has its own Counter.
template <bool kDirected>
class Oriented::Counter {
 public:
  Counter(const Oriented& graph, std::span<std::uint64_t> links)
      : graph_(graph),
        links_(links),
        shared_(kernel_threads() > 1),
        cells_(graph.numbers_.size()) {}

  void count_with_middle(std::uint32_t vertex) {
    const std::uint32_t self = graph_.first_own_ + vertex;
    const std::uint32_t rank = graph_.ranks_[self];
    if (graph_.lengths_[self] == 0) return;
    find_later_neighbours(vertex);
    for (const std::uint32_t first : graph_.list(self)) ++cells_[first];
    std::uint64_t own = 0;
    for (std::size_t i = 0; i < later_count_; ++i) {
      prefetch(i);
      const auto [number, ways] = later_[i];
      if (graph_.lengths_[number] != 0) own += scan(number, ways, rank);
    }
    add(self, own);
    for (const std::uint32_t first : graph_.list(self)) {
      add(graph_.numbers_[first], std::exchange(cells_[first], 0) / kHit);
    }
  }

 private:
  struct Neighbour {
    std::uint32_t number;
    std::uint32_t ways;
  };

  // A cell holds how many ways the middle vertex is joined to its rank and, above that, the links.
  using Cell = std::conditional_t<kDirected, std::uint64_t, std::uint32_t>;
  static constexpr Cell kHit = kDirected ? 4 : 2;
  static constexpr std::size_t kAhead = 4;

  void find_later_neighbours(std::uint32_t vertex) {
    const Partition& partition = graph_.partition_;
    const std::uint32_t self = graph_.first_own_ + vertex;
    const std::size_t room =
        partition.in_edges[vertex].size() + partition.out_degrees[vertex] + 2 * kAhead;
    if (later_.size() < room) later_.resize(room);
    Neighbour* next = later_.data();
    for_each_neighbour(partition, vertex, self,
                       [&, own = graph_.ranks_[self]](auto number, auto ways) {
                         *next = {number, ways};
                         next += graph_.ranks_[number] > own ? 1 : 0;
                       });
    later_count_ = next - later_.data();
  }

  // Past the end lie earlier neighbours, whose lists do no harm to fetch. Unless this is inlined,
  // g++ finds that it has no effect and drops the call.
  [[gnu::always_inline]] void prefetch(std::size_t i) const {
    const std::uint32_t far = later_[i + 2 * kAhead].number;
    __builtin_prefetch(&graph_.lists_[far]);
    __builtin_prefetch(&graph_.lengths_[far]);
    __builtin_prefetch(&links_[far]);
    const std::uint32_t near = later_[i + kAhead].number;
    const std::span<const std::uint32_t> list = graph_.list(near);
    for (std::size_t at = 0; at < std::min<std::size_t>(list.size(), 128); at += 16) {
      __builtin_prefetch(&list[at]);
    }
  }

  // Counts the triangles with a later neighbour, whose list has `rank`. Returns the middle's links.
  std::uint64_t scan(std::uint32_t number, Cell ways, std::uint32_t rank) {
    Cell* const cells = cells_.data();
    std::uint64_t middle = 0;
    std::uint64_t last = 0;
    std::uint32_t previous = 0;
    for (const std::uint32_t* entry = graph_.lists_[number]; *entry != rank; ++entry) {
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
    add(number, kDirected ? last : middle);
    return middle;
  }

  void add(std::uint32_t number, std::uint64_t links) const {
    links *= kDirected ? 1 : 2;
    if (!shared_) {
      links_[number] += links;
    } else if (links != 0) {
      std::atomic_ref(links_[number]).fetch_add(links, std::memory_order_relaxed);
    }
  }

  const Oriented& graph_;
  std::span<std::uint64_t> links_;
  bool shared_;
  Array<Cell> cells_;  ///< By rank.
  std::vector<Neighbour> later_;
  std::size_t later_count_ = 0;
};

void Oriented::count_links(std::span<std::uint64_t> links) const {
  const std::size_t vertices = partition_.ids.size();
  std::atomic<std::size_t> next = 0;
  const auto work = [&](auto counter) {
    for (std::size_t begin = 0; (begin = next.fetch_add(kRowsPerTask)) < vertices;) {
      for (std::size_t vertex = begin; vertex < std::min(begin + kRowsPerTask, vertices);
           ++vertex) {
        counter.count_with_middle(static_cast<std::uint32_t>(vertex));
      }
    }
  };
  const std::size_t tasks =
      std::min<std::size_t>(kernel_threads(), detail::chunk_count(vertices, kRowsPerTask));
  detail::parallel_for(tasks, [&](std::size_t /*task*/) {
    partition_.counts.undirected != 0 ? work(Counter<false>(*this, links))
                                      : work(Counter<true>(*this, links));
  });
}

}  // namespace understudy::engine
