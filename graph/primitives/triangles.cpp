// Ghosts learn their degrees, then the lists of oriented.hpp, and send back what was counted for
// them. A list crosses only to the workers that own a possible middle vertex in it.
#include <array>
#include <numeric>
#include <optional>

#include "graph/load/collectives.hpp"
#include "graph/primitives/oriented.hpp"
#include "graph/primitives/primitive.hpp"
#include "understudy/structure.hpp"

namespace understudy::engine {

class TriangleCounter final : public Primitive {
 public:
  TriangleCounter(GraphActor* job, const std::string& name)
      : Primitive(job, name), values_(job, name, "values"), lists_(job, name, "lists") {
    declare("phase", phase_);
    declare("degrees", degrees_);
    declare("links", links_);
  }

  bool count() {
    constexpr std::array kPhases{&TriangleCounter::send_degrees, &TriangleCounter::send_lists,
                                 &TriangleCounter::count_here, &TriangleCounter::add_up};
    values_.require_open();
    if (phase_ < kPhases.size()) (this->*kPhases[phase_++])();
    if (phase_ < kPhases.size()) values_.keep_running();
    return phase_ == kPhases.size();
  }

  View<const std::uint32_t> neighbours() const { return own_part(degrees_); }
  View<const std::uint64_t> links() const { return own_part(links_); }

 private:
  static constexpr std::size_t kBatchEntries =
      detail::BatchIo::kMaxBatchBytes / sizeof(std::uint32_t);

  const char* lacks_device_code() const override { return "Triangles"; }

  void allocate() override {
    require(partition().has_in_edges() && partition().has_out_edges(), "in-edges and out-edges");
    degrees_ = Array<std::uint32_t>(known_count());
    links_ = Array<std::uint64_t>(known_count());
  }

  void before_superstep(Step& step) override {
    values_.open(step);
    lists_.open(step);
  }

  // Not checkpointed: a restored worker rebuilds it.
  Oriented& oriented() {
    return oriented_ ? *oriented_ : oriented_.emplace(partition(), first_own(), degrees_);
  }

  void send_degrees() {
    const GraphCounts& counts = partition().counts;
    const bool simple = counts.undirected != 0 && counts.multigraph == 0;
    for_each_index(own_count(), [&, first = first_own()](Vertex vertex) {
      std::uint32_t degree = simple ? partition().out_degrees[vertex] : 0;
      if (!simple)
        for_each_neighbour(partition(), vertex, first + vertex, [&](auto, auto) { ++degree; });
      degrees_[first + vertex] = degree;
    });
    send_to_ghosts(values_, degrees_, [](Vertex /*vertex*/) { return true; });
  }

  void send_lists() {
    receive_as_ghosts(values_, degrees_);
    for_each_peer([&](int peer) { send_lists_to(peer); });
  }

  // The lengths go by the places of the exports, and the lists one after another, as indices.
  void send_lists_to(int peer) {
    const std::span<const std::uint32_t> exports = partition().exports[peer];
    const std::span<const std::uint32_t> numbers = oriented().numbers();
    std::vector<std::uint32_t> lengths(exports.size());
    const auto list = [&](std::uint32_t place) {
      return oriented_->list(first_own() + exports[place]);
    };
    // Nothing after the peer's last vertex is read, and the first entry is no middle vertex.
    for_each_index(static_cast<std::uint32_t>(exports.size()), [&](std::uint32_t place) {
      const std::span<const std::uint32_t> ranks = list(place);
      std::size_t length = ranks.size();
      const std::uint32_t first = first_of(peer);
      while (length > 1 && numbers[ranks[length - 1]] - first >= first_of(peer + 1) - first)
        --length;
      lengths[place] = length > 1 ? static_cast<std::uint32_t>(length) : 0;
    });
    const auto places =
        places_where(lengths.size(), [&](auto place) { return lengths[place] != 0; });
    values_.send<std::uint32_t>(peer, lengths.size(), places,
                                [&](auto place) { return lengths[place]; });

    std::size_t left = std::accumulate(lengths.begin(), lengths.end(), std::size_t{0});
    std::uint32_t* next = nullptr;
    std::uint32_t* end = nullptr;
    for (const std::uint32_t place : places) {
      for (const std::uint32_t rank : list(place).first(lengths[place])) {
        if (next == end) {
          const std::size_t count = std::min(left, kBatchEntries);
          next = reinterpret_cast<std::uint32_t*>(lists_.draft(peer, count * sizeof *next));
          end = next + count;
          left -= count;
        }
        *next++ = partition().sources.items[numbers[rank]];
      }
    }
  }

  // Returns the entries of all the lists that came, as ranks.
  Array<std::uint32_t> receive_lists() {
    Array<std::uint32_t> rank_of_index(partition().counts.vertices);
    for (std::uint32_t number = 0; number < known_count(); ++number) {
      rank_of_index[partition().sources.items[number]] = oriented().ranks()[number];
    }
    const std::span<const ReceivedBatch> batches = lists_.received();
    std::vector<std::size_t> starts{0};
    for (const ReceivedBatch& batch : batches) {
      starts.push_back(starts.back() + items_of<std::uint32_t>(batch).size());
    }
    Array<std::uint32_t> entries(starts.back());
    detail::parallel_for(batches.size(), [&](std::size_t i) {
      std::ranges::transform(items_of<std::uint32_t>(batches[i]), &entries[starts[i]],
                             [&](std::uint32_t index) { return rank_of_index[index]; });
    });
    const std::uint32_t* next = entries.data();
    for (const ReceivedBatch& batch : values_.received()) {
      read_values<std::uint32_t>(batch, [&](std::uint32_t place, std::uint32_t length) {
        oriented().set_list(first_of(batch.sender) + place, {next, length});
        next += length;
      });
    }
    return entries;
  }

  void count_here() {
    const Array<std::uint32_t> entries = receive_lists();
    oriented().count_links(links_);
    oriented_.reset();
    const auto links = [&](std::uint32_t number) { return links_[number]; };
    send_to_owners<std::uint64_t>(values_, links, links);
  }

  void add_up() {
    std::uint64_t* own = links_.data() + first_own();
    receive_as_owner<std::uint64_t>(values_,
                                    [&](Vertex vertex, auto links) { own[vertex] += links; });
  }

  ValueChannel values_;
  ValueChannel lists_;

  std::size_t phase_ = 0;
  /// By source number.
  Array<std::uint32_t> degrees_;
  Array<std::uint64_t> links_;

  std::optional<Oriented> oriented_;
};

}  // namespace understudy::engine

namespace understudy {

Triangles::Triangles(GraphActor* job, const std::string& name)
    : counter_(std::make_unique<engine::TriangleCounter>(job, name)) {}
Triangles::~Triangles() = default;

bool Triangles::count() { return counter_->count(); }
View<const std::uint32_t> Triangles::neighbours() const { return counter_->neighbours(); }
View<const std::uint64_t> Triangles::links() const { return counter_->links(); }

}  // namespace understudy
