// A worker empties its buckets in ascending order, lowering its own values and those of its ghosts,
// and sends each lowered ghost's value to its owner once a superstep.
//
// It always empties the least bucket of the whole run. It then runs ahead for as long as few ghosts
// were lowered, since that measures how much work other workers may yet undo. So a graph with a
// small cut reaches its local fixed point in one superstep, and any other moves nearly in step.
//
// Threads race within a bucket, but the values at its end are a fixed point, which is unique. Every
// decision is taken there, so nothing that is sent or stored depends on them.
//
// A GPU has no buckets, but stores and sends the same data, so CPU and GPU can resume each other.
#include "understudy/frontier.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "graph/primitives/bottom_up_search.hpp"
#include "graph/primitives/buckets.hpp"
#include "graph/primitives/primitive.hpp"
#include "kernels/threads.hpp"

namespace understudy::engine {
namespace {

// A worker runs ahead until it has lowered kFewGhosts + ghosts / kGhostShare of its ghosts.
constexpr std::size_t kFewGhosts = 2048;
constexpr std::size_t kGhostShare = 16;

// A front is wide if it has more than 1 / kWideShare of the worker's vertices or edges.
constexpr std::size_t kWideShare = 20;

constexpr std::size_t kFrontAhead = 16;

// Fewer edges than this are not worth a thread's while.
constexpr std::size_t kTaskEdges = 8192;

}  // namespace

template <class T>
class FrontierState final : public Primitive {
  using Key = Buckets::Key;

 public:
  FrontierState(GraphActor* job, const std::string& name)
      : Primitive(job, name),
        offers_(job, name, "offers"),
        fronts_(job, name, "fronts"),
        least_(job, "<" + name + " least>") {
    declare("values", stored_values_);
    declare("keys", stored_keys_);
  }

  void offer(Vertex vertex, T value) {
    if (vertex >= own_count()) {
      throw FatalError("'" + name() + "' was offered a value for vertex " + std::to_string(vertex) +
                       ", but this worker has only " + std::to_string(own_count()));
    }
    fetch();
    lower(vertex, value);
  }

  void advance(const detail::EdgeOperator<T>& along) {
    offers_.require_open();
    require(along.offer != nullptr || partition().has_weights(), "weights");
    const std::size_t enough = kFewGhosts + (known_count() - own_count()) / kGhostShare;
    if (has_device_) return advance_on_device(along, enough);
    for (Key key = least_key(); key != kNoBucket; key = least_key()) {
      const bool due = key <= *least_ && *least_ < kNoBucket;
      if (!due && fallen_.size() >= enough) return;
      if (along.offer != nullptr && is_wide(drop_stale(key))) {
        // Until it is due, other workers may still add to it.
        if (due) publish(key, along);
        return;
      }
      while (buckets_.least() <= key) push(take(buckets_.least()), along);
    }
  }

  bool settled() const { return started_ && *least_ >= kNoBucket; }
  View<const T> read() const { return stored_values_.read().part(first_, own_count()); }

  void write_to(Output& output) const {
    std::vector<double> column(own_count());
    for (Vertex vertex = 0; vertex < column.size(); ++vertex) {
      const T value = stored_values_[first_ + vertex];
      column[vertex] = value == Frontier<T>::kUnreached ? HUGE_VAL : static_cast<double>(value);
    }
    output.write(name(), partition().ids, column);
  }

 private:
  void allocate() override {
    require(partition().has_out_edges(), "out-edges");
    first_ = first_own();
    stored_values_.resize(known_count());
    stored_keys_.resize(known_count());
    fetch();
    std::ranges::fill(values_, Frontier<T>::kUnreached);
  }

  void fetch() {
    values_ = stored_values_;
    keys_ = stored_keys_;
  }

  void lower(Vertex vertex, T value) {
    if (detail::lower_value<false>(values_[first_ + vertex], value)) enqueue(first_ + vertex);
  }

  void before_prepare() override {
    first_ = first_own();
    fetch();
    has_device_ = current_gpu() != nullptr;
    if (has_device_) {  // Copy now, so that the time counts as loading.
      device_graph();
      on_device();
      return;
    }
    buckets_ = {};
    for (Vertex vertex = 0; vertex < own_count(); ++vertex) {
      if (keys_[first_ + vertex] != 0) buckets_.add(keys_[first_ + vertex], vertex);
    }
  }

  void before_superstep(Step& step) override {
    started_ = step.number() != 0;
    offers_.open(step);
    fronts_.open(step);
    if (has_device_) {
      upload_updates<T>(offers_, partition(), [&](const Updates<T>& offers) {
        device_kernels().of<T>().take_offers(device_graph(), on_device(), offers);
      });
    } else {
      receive_as_owner<T>(offers_, [&](Vertex vertex, T value) { lower(vertex, value); });
    }
    // Only a CPU sends these.
    if (!fronts_.received().empty()) fetch();
    for (const auto& [value, front] : BottomUpSearch<T>::receive(fronts_, partition(), values_)) {
      for (const auto& found :
           BottomUpSearch<T>::pull(partition().in_edges, values_.data() + first_, front, value)) {
        for (const Vertex vertex : found) lower(vertex, value);
      }
    }
  }

  void after_superstep(Step& /*step*/) override {
    if (!has_device_) send_offers();
    const Key key = has_device_ ? send_from_device() : least_key();
    least_.add(key);
    if (key != kNoBucket) offers_.keep_running();
  }

  detail::Lowering<T> on_device() {
    return {stored_values_.write().data(), stored_keys_.write().data()};
  }

  // The host looks at the frontier less and less often, so that a long path keeps the GPU busy.
  void advance_on_device(const detail::EdgeOperator<T>& along, std::size_t enough) {
    constexpr std::size_t kMostWaves = 16;
    for (std::size_t waves = 1;; waves = std::min(2 * waves, kMostWaves)) {
      const Marked marked = device_kernels().of<T>().push(
          device_graph(), on_device(), along.push_on_device, along.context, waves);
      if (marked.own == 0 || marked.ghosts >= enough) return;
    }
  }

  // Returns the least bucket of what is sent or still queued.
  Key send_from_device() {
    const ValueKernels<T>& kernels = device_kernels().of<T>();
    const Key least = kernels.mark_buckets(device_graph(), on_device());
    send_to_owners(offers_, kernels.take_ghosts(device_graph(), on_device()),
                   [](std::uint32_t /*number*/) { return Frontier<T>::kUnreached; });
    return least;
  }

  // Notes that a known vertex's value has fallen.
  void enqueue(std::uint32_t number) {
    if (number - first_ < own_count()) {
      const Key key = bucket_of(values_[number]);
      if (std::exchange(keys_[number], key) != key && !has_device_)
        buckets_.add(key, number - first_);
    } else if (std::exchange(keys_[number], 1) == 0) {
      fallen_.push_back(number);
    }
  }

  // A vertex leaves its entry behind when it moves to a lower bucket.
  Key least_key() {
    for (Key key = buckets_.least(); key != kNoBucket; key = buckets_.least()) {
      std::vector<Vertex>& bucket = buckets_.at(key);
      while (!bucket.empty() && keys_[first_ + bucket.back()] != key) bucket.pop_back();
      if (!bucket.empty()) return key;
    }
    return kNoBucket;
  }

  // Empties a bucket. What it returns is valid until the next call.
  std::span<const Vertex> take(Key key) {
    drop_stale(key);
    taken_.clear();
    taken_.swap(buckets_.at(key));
    for (const Vertex vertex : taken_) keys_[first_ + vertex] = 0;
    return taken_;
  }

  std::span<const Vertex> drop_stale(Key key) {
    std::vector<Vertex>& bucket = buckets_.at(key);
    const Key* keys = keys_.data() + first_;
    std::size_t count = 0;
    for (const Vertex vertex : bucket) {
      bucket[count] = vertex;
      count += keys[vertex] == key ? 1 : 0;
    }
    bucket.resize(count);
    return bucket;
  }

  bool is_wide(std::span<const Vertex> bucket) const {
    if (!partition().has_in_edges()) return false;
    if (bucket.size() * kWideShare <= own_count()) {
      std::size_t edges = 0;
      for (const Vertex vertex : bucket) edges += partition().outgoing()[vertex].size();
      if (edges * kWideShare <= partition().outgoing().items.size()) return false;
    }
    const T value = values_[first_ + bucket.front()];
    return std::ranges::all_of(bucket, [&](Vertex v) { return values_[first_ + v] == value; });
  }

  void publish(Key key, const detail::EdgeOperator<T>& along) {
    const std::span<const Vertex> vertices = take(key);
    Bitmap own(own_count());
    for (const Vertex vertex : vertices) own.set(vertex);
    const T value = values_[first_ + vertices.front()];
    BottomUpSearch<T> front{value, along.offer(along.context, value), 0};
    front.send(fronts_, job().worker(), own);
    for_each_peer([&](int peer) {
      const std::span<const std::uint32_t> exports = partition().exports[peer];
      if (!exports.empty()) front.send(fronts_, peer, own.gather(exports));
    });
    least_.add(bucket_of(front.offer));
  }

  // Where each task starts, and then the end.
  std::vector<std::size_t> cut_into_tasks(std::span<const Vertex> vertices) const {
    std::vector<std::size_t> cuts{0};
    for (std::size_t i = 0, edges = 0; kernel_threads() > 1 && i < vertices.size(); ++i) {
      if (edges >= cuts.size() * kTaskEdges) cuts.push_back(i);
      edges += partition().outgoing()[vertices[i]].size();
    }
    cuts.push_back(vertices.size());
    return cuts;
  }

  void push(std::span<const Vertex> vertices, const detail::EdgeOperator<T>& along) {
    const std::vector<std::size_t> cuts = cut_into_tasks(vertices);
    const std::size_t tasks = cuts.size() - 1;
    if (lowered_.size() < tasks) lowered_.resize(tasks);
    detail::parallel_for(tasks, [&](std::size_t task) {
      // On the stack, so that no two threads write to one cache line.
      std::vector<std::uint32_t> lowered = std::move(lowered_[task]);
      along.push(along.context,
                 {vertices.subspan(cuts[task], cuts[task + 1] - cuts[task]), partition().out_rows(),
                  values_.data(), first_, tasks > 1, &lowered});
      lowered_[task] = std::move(lowered);
    });
    for (std::vector<std::uint32_t>& lowered : std::span(lowered_).first(tasks)) {
      for (std::size_t i = 0; i < lowered.size(); ++i) {
        const std::uint32_t later = lowered[std::min(i + kFrontAhead, lowered.size() - 1)];
        __builtin_prefetch(&keys_[later]);
        __builtin_prefetch(&values_[later]);
        enqueue(lowered[i]);
      }
      lowered.clear();
    }
  }

  // A dense run repeats older offers, which do no harm.
  void send_offers() {
    constexpr std::size_t kSortShare = 64;
    if (fallen_.size() * kSortShare < known_count()) {
      std::ranges::sort(fallen_);
    } else {
      // The last store may be one past the ghosts that have fallen.
      fallen_.emplace_back();
      std::uint32_t* next = fallen_.data();
      for_each_peer([&, keys = keys_.data()](int peer) {
        for (std::uint32_t number = first_of(peer), end = first_of(peer + 1); number < end;
             ++number) {
          *next = number;
          next += keys[number];
        }
      });
      fallen_.pop_back();
    }
    auto next = fallen_.begin();
    for_each_peer([&](int peer) {
      const std::uint32_t first = first_of(peer);
      const std::span places(next, std::lower_bound(next, fallen_.end(), first_of(peer + 1)));
      T least = Frontier<T>::kUnreached;
      for (std::uint32_t& number : places) {
        keys_[number] = 0;
        least = std::min(least, values_[number]);
        number -= first;
      }
      if (!places.empty()) least_.add(bucket_of(least));
      offers_.send<T>(peer, first_of(peer + 1) - first, places,
                      [&](std::uint32_t place) { return values_[first + place]; });
      next += std::ssize(places);
    });
    fallen_.clear();
  }

  ValueChannel offers_;
  ValueChannel fronts_;
  Min<Key> least_;  ///< Of all that is queued or under way.

  /// By source number. A ghost's is the least that is known of it here.
  understudy::Array<T> stored_values_;
  /// By source number: an own vertex's bucket, 1 for a ghost among `fallen_`, and else 0.
  understudy::Array<Key> stored_keys_;
  /// The same on the host. A worker with a device must `fetch` them first.
  std::span<T> values_;
  std::span<Key> keys_;

  std::uint32_t first_ = 0;
  bool has_device_ = false;
  bool started_ = false;
  Buckets buckets_;
  std::vector<std::uint32_t> fallen_;
  std::vector<Vertex> taken_;
  std::vector<std::vector<std::uint32_t>> lowered_;
};

}  // namespace understudy::engine

namespace understudy {

template <class T>
Frontier<T>::Frontier(GraphActor* job, const std::string& name)
    : spread_(std::make_unique<engine::FrontierState<T>>(job, name)) {}
template <class T>
Frontier<T>::~Frontier() = default;

template <class T>
void Frontier<T>::offer(Vertex vertex, T value) {
  spread_->offer(vertex, value);
}
template <class T>
void Frontier<T>::advance(const detail::EdgeOperator<T>& along) {
  spread_->advance(along);
}
template <class T>
bool Frontier<T>::settled() const {
  return spread_->settled();
}
template <class T>
View<const T> Frontier<T>::read() const {
  return spread_->read();
}
template <class T>
void Frontier<T>::write_to(Output& output) const {
  spread_->write_to(output);
}

template class Frontier<double>;
template class Frontier<float>;
template class Frontier<std::int64_t>;
template class Frontier<std::int32_t>;

}  // namespace understudy
