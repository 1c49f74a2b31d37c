// A value for each vertex: `VertexState` for the vertex itself, `Published` for its neighbours.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "understudy/array.hpp"
#include "understudy/detail/channel.hpp"
#include "understudy/detail/edge_rows.hpp"
#include "understudy/kernel.hpp"
#include "understudy/state.hpp"

namespace understudy {

class GraphActor;

namespace engine {
class Graph;
}

namespace detail {

class VertexStateBase : public StateBase {
 public:
  VertexStateBase(GraphActor* job, std::string name, std::size_t value_bytes);

  /// Gives each vertex of the newly loaded graph a value of zero bytes.
  void allocate();

 protected:
  std::span<const std::int64_t> ids() const;
  template <class T>
  View<const T> read_as() const {
    return {reinterpret_cast<const T*>(bytes_.read().data()), bytes_.size() / sizeof(T)};
  }
  template <class T>
  View<T> write_as() {
    return {reinterpret_cast<T*>(bytes_.write().data()), bytes_.size() / sizeof(T)};
  }
  /// Without a look at where the values are, for a job that never runs on a device.
  template <class T>
  View<T> unchecked_as() const {
    return {reinterpret_cast<T*>(ArrayAccess::host(bytes_)), bytes_.size() / sizeof(T)};
  }
  template <class T>
  std::span<const T> on_host_as() const {
    return {reinterpret_cast<const T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }

 private:
  std::size_t value_bytes() const override { return value_bytes_; }
  std::size_t saved_bytes() const override { return bytes_.size(); }
  std::span<const std::byte> save() const override { return bytes_; }
  const DeviceBytes* away() const override { return ArrayAccess::residence(bytes_).away(); }
  void restore(std::span<const std::byte> bytes) override;
  void start_at_initial_value() override { allocate(); }
  void before_prepare() override;

  const engine::Graph* graph_;
  std::size_t value_bytes_;
  understudy::Array<std::byte> bytes_;
};

/// The `VertexState` of a vertex program, which takes a view for every vertex that it computes.
template <class T>
class HostVertexState final : public VertexStateBase {
 public:
  HostVertexState(GraphActor* job, std::string name)
      : VertexStateBase(job, std::move(name), sizeof(T)) {}

  View<const T> read() const { return unchecked_as<const T>(); }
  View<T> write() { return unchecked_as<T>(); }

 private:
  TypeTag stored_type() const override { return tagged<T>("host_vertex_state"); }
};

/// The kernel of `Published::update`, as a kernel of the vertex alone.
template <class T, class Kernel>
struct UpdateVertex {
  UNDERSTUDY_HOST_DEVICE auto operator()(Vertex v) const {
    return kernel(v, sums[v - first], values[v]);
  }

  Kernel kernel;
  const T* sums;  ///< From vertex `first` on.
  std::size_t first;
  T* values;
};

}  // namespace detail

/// Declared state with one value for each of this worker's vertices. `T` is trivially copyable, and
/// every value starts as zero.
///
///     VertexState<double> rank{this, "rank"};
template <class T>
class VertexState final : public detail::VertexStateBase {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                "a vertex's state must be trivially copyable: no pointers, strings or vectors");
  static_assert(alignof(T) <= alignof(std::max_align_t), "a vertex's state is over-aligned");

 public:
  VertexState(GraphActor* job, std::string name)
      : VertexStateBase(job, std::move(name), sizeof(T)) {}

  /// Views that a `Vertex` indexes, from `setup` on.
  View<const T> read() const { return read_as<T>(); }
  View<T> write() { return write_as<T>(); }

  /// What `output.write(state)` does: one row for each vertex, in the order of the ids, with the
  /// value as a `double` or a `std::int64_t`.
  void write_to(Output& output) const {
    static_assert(std::is_arithmetic_v<T>, "only a state of numbers can be written as rows");
    using Number = std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t>;
    const std::span<const T> own = on_host_as<T>();
    if constexpr (std::is_same_v<T, Number>) {
      output.write(name(), ids(), own);
    } else {
      output.write(name(), ids(), std::vector<Number>(own.begin(), own.end()));
    }
  }

 private:
  detail::TypeTag stored_type() const override { return detail::tagged<T>("vertex_state"); }
};

/// A value that each vertex shows, in the next superstep, to the vertices that its edges lead to.
/// `T` is `double`, `float` or `std::int64_t`. A value crosses to another worker once, however
/// many edges lead there.
///
///     Published<double> share{this, "share"};
template <class T>
class Published final : public detail::ChannelBase {
  static_assert(std::is_same_v<T, double> || std::is_same_v<T, float> ||
                    std::is_same_v<T, std::int64_t>,
                "a Published holds a double, a float or a std::int64_t");

 public:
  Published(GraphActor* job, const std::string& name);

  /// Publishes this worker's values as they are when the superstep ends. One that is not set is
  /// as it was last published, or zero. Like a message, it keeps the run going for a superstep.
  View<T> write();

  /// For each of this worker's vertices, the sum over its in-edges of what their sources published
  /// in the last superstep. A worker that did not publish then adds nothing. If the job needs
  /// weights, each term is the value times the edge's weight, as a `T`.
  View<const T> incoming_sums();

  /// Does the work of `incoming_sums`, `write` and `sum_over_vertices` in one pass, which is faster
  /// on sparse graphs. It calls `kernel(vertex, incoming_sum, T& published)` for each vertex, and
  /// adds up what the calls return. After it, this superstep's incoming sums are gone.
  template <class Kernel>
  auto update(const Kernel& kernel) {
    using Update = detail::UpdateVertex<T, Kernel>;
    using Total = decltype(+std::declval<Update>()(0));
    if (!sums_by_tile()) {
      const View<const T> sums = incoming_sums();
      updated_ = true;
      return sum_over_indices(static_cast<Vertex>(sums.size()),
                              Update{kernel, sums.data(), 0, write().data()});
    }
    const View<T> values = own_.write();
    std::vector<Total> parts(detail::chunk_count(values.size(), detail::kKernelChunk));
    update_by_tile([&](std::size_t first, std::span<const T> sums) {
      parts[first / detail::kKernelChunk] = detail::sum_chunk<Total, Vertex>(
          first, first + sums.size(), Update{kernel, sums.data(), first, values.data()});
    });
    return detail::add_in_order(parts);
  }

 private:
  /// Whether the sums are still to be made, and can be used while they are in the cache.
  bool sums_by_tile() const;
  /// Calls `visit(first_vertex, sums)` for each chunk, once no other chunk needs its old values.
  void update_by_tile(const std::function<void(std::size_t, std::span<const T>)>& visit);

  detail::TypeTag stored_type() const override { return detail::tagged<T>("published"); }
  void before_prepare() override;
  void before_superstep(Step& step) override;
  void after_superstep(Step& step) override;

  void receive(std::span<const ReceivedBatch> batches);
  void place(View<const T> values, std::size_t first_source);
  void send(detail::BatchIo& batch_io, int to) const;
  std::size_t first_own_source() const;
  void sum();
  void sum_with_weights();

  engine::Graph* graph_;
  VertexState<T> own_;
  const std::uint32_t* slots_ = nullptr;  ///< Of each source. With weights, its number is its slot.
  Array<T> arrived_;  ///< The last superstep's values, in the slots of the pull kernel.
  Array<T> sums_;
  bool in_superstep_ = false;
  bool written_ = false;
  bool any_arrived_ = false;
  bool own_unplaced_ = false;  ///< This worker's own values have arrived, but are still in `own_`.
  bool summed_ = false;
  bool updated_ = false;
};

}  // namespace understudy
