// Each worker runs union-find with Afforest's sampling (Sutton, Ben-Nun and Barak): after two edges
// per vertex, the vertices that are joined to the graph's greatest hub are done. An edge between
// two of them adds nothing, and any other edge is seen from its other end.
//
// Then each ghost tells its owner the root that it has here. The pairs of roots that this yields
// are a contracted graph, mostly tiny, which every worker gets whole and solves for itself.
#include <algorithm>
#include <array>
#include <numeric>

#include "graph/primitives/primitive.hpp"
#include "kernels/threads.hpp"
#include "kernels/union_find.hpp"
#include "understudy/structure.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kSampledEdges = 2;
constexpr std::size_t kVerticesPerTask = 4096;
constexpr std::size_t kRowsAhead = 12;

/// The positions [from, to) in each vertex's row of edges.
struct Slice {
  std::uint64_t from;
  std::uint64_t to;
};

// Joins each vertex that is not `done(vertex)` to the ends of a slice of its edges.
template <class Sets, class Done>
void join_rows(const Sets sets, const detail::EdgeRows rows, std::uint32_t first_own,
               std::size_t begin, std::size_t end, const Slice slice, const Done done) {
  for (std::size_t vertex = begin; vertex < end; ++vertex) {
    const std::size_t later = std::min(vertex + kRowsAhead, end - 1);
    if (!done(later)) __builtin_prefetch(rows.ends + rows.offsets[later]);
    if (done(vertex)) continue;
    const std::uint64_t first = rows.offsets[vertex];
    const std::uint64_t last = std::min(first + slice.to, rows.offsets[vertex + 1]);
    std::uint32_t own = sets.parent(static_cast<std::uint32_t>(first_own + vertex));
    for (std::uint64_t edge = first + slice.from; edge < last; ++edge) {
      own = sets.join(rows.ends[edge], own);
    }
  }
}

// The components of a graph that is a list of links.
class Contracted {
 public:
  explicit Contracted(std::span<const ComponentLink> links) {
    for (const ComponentLink& link : links) ids_.insert(ids_.end(), {link.low, link.high});
    std::ranges::sort(ids_);
    ids_.erase(std::unique(ids_.begin(), ids_.end()), ids_.end());
    roots_.resize(ids_.size());
    std::iota(roots_.begin(), roots_.end(), 0);
    for (const ComponentLink& link : links)
      UnionFind<false>(roots_).join(place(link.low), place(link.high));
    flatten(roots_);
  }

  /// The fewest links with the same components: from each id, ascending, to its component's least.
  std::vector<ComponentLink> forest() const {
    std::vector<ComponentLink> links;
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      if (roots_[i] != i) links.push_back({ids_[roots_[i]], ids_[i]});
    }
    return links;
  }

  /// The least id in the component of `id`. Calls must come by ascending id.
  std::int64_t least(std::int64_t id) {
    while (next_ < ids_.size() && ids_[next_] < id) ++next_;
    return next_ < ids_.size() && ids_[next_] == id ? ids_[roots_[next_]] : id;
  }

 private:
  std::uint32_t place(std::int64_t id) const {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(ids_, id) - ids_.begin());
  }

  std::vector<std::int64_t> ids_;
  std::vector<std::uint32_t> roots_;
  std::size_t next_ = 0;
};

}  // namespace

class ComponentFinder final : public Primitive {
 public:
  ComponentFinder(GraphActor* job, const std::string& name)
      : Primitive(job, name),
        ghost_roots_(job, name, "ghost roots"),
        hub_(job, "<" + name + " hub>"),
        links_(job, "<" + name + " bonds>") {
    declare("phase", phase_);
    declare("roots", roots_);
    declare("labels", labels_);
  }

  bool find() {
    constexpr std::array kPhases{&ComponentFinder::sample, &ComponentFinder::join_the_rest,
                                 &ComponentFinder::contract, &ComponentFinder::label};
    ghost_roots_.require_open();
    if (phase_ < kPhases.size()) (this->*kPhases[phase_++])();
    if (phase_ < kPhases.size()) ghost_roots_.keep_running();
    return phase_ == kPhases.size();
  }

  View<const std::int64_t> read() const { return labels_.read(); }
  void write_to(Output& output) const {
    output.holds_ids(name());
    output.write(name(), partition().ids, labels_);
  }

 private:
  void allocate() override {
    require(partition().counts.undirected != 0 && partition().source_ids.size() == known_count(),
            "an undirected graph with out-edges");
    roots_.resize(known_count());
    std::iota(roots_.begin(), roots_.end(), 0);
    labels_ = understudy::Array<std::int64_t>(std::span<const std::int64_t>(partition().ids));
  }

  // Copies to the GPU now, so that the time counts as loading.
  void before_prepare() override {
    if (current_gpu() == nullptr || roots_.size() == 0) return;
    device_graph();
    known_ids();
    roots_.read();
    labels_.read();
  }

  void before_superstep(Step& step) override { ghost_roots_.open(step); }

  static const ComponentKernels* on_device() {
    return current_gpu() != nullptr ? device_kernels().components : nullptr;
  }
  View<const std::int64_t> known_ids() const { return for_kernels(partition().source_ids); }
  View<const std::uint32_t> own_roots() const {
    return roots_.read().part(first_own(), own_count());
  }

  template <class Done>
  void join(Slice slice, const Done& done) {
    const auto join_all = [&](const auto sets) {
      detail::parallel_chunks(
          own_count(), kVerticesPerTask, [&](std::size_t begin, std::size_t end) {
            join_rows(sets, partition().in_rows(), first_own(), begin, end, slice, done);
          });
    };
    kernel_threads() > 1 ? join_all(UnionFind<true>(roots_)) : join_all(UnionFind<false>(roots_));
    flatten(roots_);
  }

  void sample() {
    if (const ComponentKernels* device = on_device()) {
      device->join_first(device_graph(), roots_.write(), kSampledEdges);
    } else {
      join({0, kSampledEdges}, [](std::size_t /*vertex*/) { return false; });
    }
    if (own_count() == 0) return;
    const Array<std::uint32_t>& degrees = partition().out_degrees;
    std::uint32_t greatest = 0;
    for (const std::uint32_t degree : degrees) greatest = std::max(greatest, degree);
    const std::uint32_t* most = std::ranges::find(degrees, greatest);
    hub_.add(std::uint64_t{*most} << 32 |
             (partition().cuts[job().worker()] + (most - degrees.data())));
  }

  // Which vertices are done is fixed beforehand, so that thread timing cannot affect it.
  void join_the_rest() {
    const Array<std::uint32_t>& indices = partition().sources.items;
    const auto [hub, end] =
        std::equal_range(indices.begin(), indices.end(), static_cast<std::uint32_t>(*hub_));
    const std::uint32_t giant =
        hub != end ? roots_.read().part(hub - indices.data(), 1).get().front() : known_count();
    if (const ComponentKernels* device = on_device()) {
      device->join_rest(device_graph(), roots_.write(), giant);
      send_to_owners(ghost_roots_,
                     device->joined_ghosts(device_graph(), roots_.read(), known_ids()),
                     [&](std::uint32_t number) { return partition().source_ids[number]; });
      return;
    }
    std::vector<std::uint8_t> done(own_count());
    std::transform(roots_.data() + first_own(), roots_.data() + first_own() + own_count(),
                   done.begin(), [&](std::uint32_t root) { return root == giant; });
    join({kSampledEdges, UINT32_MAX},
         [flags = done.data()](std::size_t vertex) { return flags[vertex] != 0; });
    send_roots();
  }

  // A ghost that is alone here has nothing to tell.
  void send_roots() {
    const View<const std::uint32_t> roots = roots_.read();
    std::vector<std::uint8_t> joined(known_count());
    for (Vertex vertex = 0, first = first_own(); vertex < own_count(); ++vertex) {
      joined[roots[first + vertex]] = 1;
    }
    send_to_owners<std::int64_t>(
        ghost_roots_, [&](std::uint32_t number) { return joined[roots[number]] != 0; },
        [&](std::uint32_t number) { return partition().source_ids[roots[number]]; });
  }

  void contract() {
    std::vector<ComponentLink> links;
    const View<const std::uint32_t> roots = own_roots();
    if (const ComponentKernels* device = on_device()) {
      upload_updates<std::int64_t>(ghost_roots_, partition(), [&](const auto& theirs) {
        for (const ComponentLink& link : device->links(roots, known_ids(), theirs))
          links.push_back(link);
      });
    } else {
      receive_as_owner<std::int64_t>(ghost_roots_, [&](Vertex vertex, std::int64_t there) {
        const auto [low, high] = std::minmax(there, partition().source_ids[roots[vertex]]);
        const bool repeats = !links.empty() && links.back().low == low && links.back().high == high;
        if (low != high && !repeats) links.push_back({low, high});
      });
    }
    links_.add(Contracted(links).forest());
  }

  void label() {
    std::vector<ComponentLink> links;
    for (const auto& part : *links_) links.insert(links.end(), part.begin(), part.end());
    Contracted contracted(links);
    if (const ComponentKernels* device = on_device()) {
      device->label(own_roots(), known_ids(), contracted.forest(), labels_.write());
    } else {
      label_in_order(contracted, roots_.read(), labels_.write());
    }
    roots_ = {};
  }

  // An own vertex's root is itself, an earlier own vertex, or a ghost before all of those.
  void label_in_order(Contracted& contracted, View<const std::uint32_t> roots,
                      View<std::int64_t> labels) const {
    const std::uint32_t first = first_own();
    Array<std::int64_t> of_ghost(first);
    for (std::uint32_t number = 0; number < first; ++number) {
      if (roots[number] == number)
        of_ghost[number] = contracted.least(partition().source_ids[number]);
    }
    for (Vertex vertex = 0; vertex < labels.size(); ++vertex) {
      const std::uint32_t root = roots[first + vertex];
      if (root == first + vertex) labels[vertex] = contracted.least(partition().ids[vertex]);
      labels[vertex] = root < first ? of_ghost[root] : labels[root - first];
    }
  }

  ValueChannel ghost_roots_;
  Max<std::uint64_t> hub_;  ///< Its degree in the high 32 bits, and its index in the low.
  Gather<std::vector<ComponentLink>> links_;

  std::size_t phase_ = 0;
  understudy::Array<std::uint32_t> roots_;  ///< By source number.
  understudy::Array<std::int64_t> labels_;
};

}  // namespace understudy::engine

namespace understudy {

Components::Components(GraphActor* job, const std::string& name)
    : finder_(std::make_unique<engine::ComponentFinder>(job, name)) {}
Components::~Components() = default;

bool Components::find() { return finder_->find(); }
View<const std::int64_t> Components::read() const { return finder_->read(); }
void Components::write_to(Output& output) const { finder_->write_to(output); }

}  // namespace understudy
