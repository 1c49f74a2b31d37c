// A vertex that changes wakes itself and its neighbours for the next pull. When the changes touch
// many of a worker's edges, waking everything costs less than following them.
#include "understudy/mirrored.hpp"

#include <algorithm>
#include <utility>

#include "graph/primitives/primitive.hpp"
#include "kernels/most_frequent.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kManyShare = 4;

}  // namespace

template <class T>
class Mirrors final : public Primitive {
 public:
  Mirrors(GraphActor* job, const std::string& name)
      : Primitive(job, name),
        updates_(job, name, "updates"),
        wakes_(job, name, "wakes"),
        wake_all_(job, "<" + name + " wake all>") {
    declare("values", values_);
    declare("awake", awake_);
  }

  View<const T> read() const { return own_part(values_); }

  View<T> write() {
    updates_.require_open();
    touched_ = true;
    std::ranges::fill(changed_, 1);
    wake_all_.add(1);
    return {values_.data() + first_own(), own_count()};
  }

  detail::Pull<T> begin_pull() {
    updates_.require_open();
    if (std::exchange(touched_, true)) {
      throw FatalError("'" + name() +
                       "' cannot be pulled again, or after a write, in one superstep");
    }
    return {partition().in_rows(),
            directed_out_rows(),
            values_.data(),
            first_own(),
            awake_.data() + first_own(),
            {next_.data(), next_.size()},
            partition().counts.undirected != 0};
  }

  void end_pull() {
    const std::size_t changed_edges =
        sum_over_indices(own_count(), [own = values_.data() + first_own(), next = next_.data(),
                                       changed = changed_.data(),
                                       degrees = partition().out_degrees.data()](Vertex v) {
          // By their bits, so that a NaN that stays is no change.
          changed[v] = bits_of(own[v]) != bits_of(next[v]) ? 1 : 0;
          own[v] = next[v];
          return changed[v] * (std::size_t{1} + degrees[v]);
        });
    std::ranges::fill(awake_, 0);
    if (changed_edges == 0) return;
    // Only with the edges both ways does a vertex know all that read it.
    const bool knows_readers = partition().has_in_edges() && partition().has_out_edges();
    if (!knows_readers ||
        changed_edges * kManyShare > own_count() + partition().outgoing().items.size()) {
      wake_all_.add(1);
    } else {
      wake_neighbours();
    }
  }

  void write_to(Output& output) const { output.write({{"id", partition().ids}, {name(), read()}}); }

 private:
  const char* lacks_device_code() const override { return "Mirrored"; }

  detail::EdgeRows directed_out_rows() const {
    return partition().counts.undirected != 0 ? detail::EdgeRows{} : partition().out_rows();
  }

  void allocate() override {
    values_ = Array<T>(known_count());
    awake_ = Array<std::uint8_t>(known_count());
    std::fill_n(awake_.data() + first_own(), own_count(), 1);
  }

  void before_prepare() override {
    next_ = Array<T>(own_count());
    changed_ = Array<std::uint8_t>(own_count());
  }

  void before_superstep(Step& step) override {
    updates_.open(step);
    wakes_.open(step);
    receive_as_ghosts(updates_, values_);
    std::uint8_t* own = awake_.data() + first_own();
    receive_as_owner<std::uint8_t>(wakes_, [&](Vertex v, std::uint8_t wake) { own[v] |= wake; });
    if (*wake_all_ > 0) std::fill_n(own, own_count(), 1);
    touched_ = false;
  }

  void after_superstep(Step& /*step*/) override {
    if (!touched_ || std::ranges::find(changed_, 1) == changed_.end()) return;
    send_to_ghosts(updates_, values_,
                   [changed = changed_.data()](Vertex v) { return changed[v] != 0; });
    updates_.keep_running();
  }

  void wake_neighbours() {
    std::uint8_t* awake = awake_.data();
    for (const Vertex vertex :
         places_where(own_count(), [&](Vertex v) { return changed_[v] != 0; })) {
      awake[first_own() + vertex] = 1;
      for (const std::uint32_t number : partition().in_edges[vertex]) awake[number] = 1;
      if (partition().counts.undirected != 0) continue;
      for (const std::uint32_t number : partition().out_edges[vertex]) awake[number] = 1;
    }
    const auto is_awake = [&](std::uint32_t number) { return awake[number]; };
    send_to_owners<std::uint8_t>(wakes_, is_awake, is_awake);
  }

  ValueChannel updates_;
  ValueChannel wakes_;
  Max<int> wake_all_;

  /// By source number.
  Array<T> values_;
  Array<std::uint8_t> awake_;

  bool touched_ = false;  ///< Whether this superstep has written or pulled, and so set `changed_`.
  Array<T> next_;
  Array<std::uint8_t> changed_;
};

}  // namespace understudy::engine

namespace understudy {

template <class T>
T Adjacent<T>::most_frequent_by_table(const T* values, const std::uint32_t* in, std::size_t in_size,
                                      const std::uint32_t* out, std::size_t out_size) {
  return engine::most_frequent<T>(values, {in, in_size}, {out, out_size});
}

template <class T>
Mirrored<T>::Mirrored(GraphActor* job, const std::string& name)
    : mirrors_(std::make_unique<engine::Mirrors<T>>(job, name)) {}
template <class T>
Mirrored<T>::~Mirrored() = default;

template <class T>
View<const T> Mirrored<T>::read() const {
  return mirrors_->read();
}
template <class T>
View<T> Mirrored<T>::write() {
  return mirrors_->write();
}
template <class T>
detail::Pull<T> Mirrored<T>::begin_pull() {
  return mirrors_->begin_pull();
}
template <class T>
void Mirrored<T>::end_pull() {
  mirrors_->end_pull();
}
template <class T>
void Mirrored<T>::write_to(Output& output) const {
  mirrors_->write_to(output);
}

template class Adjacent<double>;
template class Adjacent<float>;
template class Adjacent<std::int64_t>;
template class Adjacent<std::int32_t>;
template class Mirrored<double>;
template class Mirrored<float>;
template class Mirrored<std::int64_t>;
template class Mirrored<std::int32_t>;

}  // namespace understudy
