// `Mirrored`: a value for each vertex, which its neighbours can read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>

#include "understudy/detail/edge_rows.hpp"
#include "understudy/output.hpp"

namespace understudy {

template <class T>
class Mirrored;

namespace engine {
template <class T>
class Mirrors;
}

namespace detail {

/// What one pull reads and writes.
template <class T>
struct Pull {
  EdgeRows in;
  EdgeRows out;
  const T* values;            ///< Of the known vertices.
  std::uint32_t first_own;    ///< The place of vertex 0 among those.
  const std::uint8_t* awake;  ///< For each own vertex.
  View<T> next;               ///< Likewise.
  bool undirected;            ///< Then `in` has every edge, and `out` none.
};

}  // namespace detail

/// The values at the other ends of one vertex's edges: of its in-edges, and then of its out-edges,
/// as far as the job needs them. An undirected edge is there once.
template <class T>
class Adjacent {
 public:
  /// How many edges there are, and the value at the other end of each.
  UNDERSTUDY_HOST_DEVICE std::size_t size() const { return in_.size + out_.size; }
  UNDERSTUDY_HOST_DEVICE T operator[](std::size_t edge) const {
    return values_[edge < in_.size ? in_.ends[edge] : out_.ends[edge - in_.size]];
  }
  /// 1 if the job needs no weights.
  UNDERSTUDY_HOST_DEVICE double weight(std::size_t edge) const {
    return edge < in_.size ? in_.weights[edge] : out_.weights[edge - in_.size];
  }

  /// The same for the in-edges alone, or the out-edges. An undirected edge is among both.
  UNDERSTUDY_HOST_DEVICE Adjacent incoming() const { return {values_, in_, {}, undirected_}; }
  UNDERSTUDY_HOST_DEVICE Adjacent outgoing() const {
    return undirected_ ? *this : Adjacent(values_, {}, out_, false);
  }

  /// The value that occurs most often, the least of several such, or `otherwise` if there is none.
  UNDERSTUDY_HOST_DEVICE T most_frequent(T otherwise) const {
    // With a size that the compiler knows, the values stay in registers and nothing branches.
    switch (size()) {
      case 0: return otherwise;
      case 1: return most_frequent_of_few<1>();
      case 2: return most_frequent_of_few<2>();
      case 3: return most_frequent_of_few<3>();
      case 4: return most_frequent_of_few<4>();
      case 5: return most_frequent_of_few<5>();
      case 6: return most_frequent_of_few<6>();
      default:
#ifdef __CUDA_ARCH__
        return most_frequent_by_pairs(*this, size());
#else
        return most_frequent_by_table(values_, in_.ends, in_.size, out_.ends, out_.size);
#endif
    }
  }

 private:
  friend class Mirrored<T>;

  struct Row {
    const std::uint32_t* ends;
    detail::EdgeWeights weights;
    std::size_t size;
  };

  UNDERSTUDY_HOST_DEVICE Adjacent(const T* values, Row in, Row out, bool undirected)
      : values_(values), in_(in), out_(out), undirected_(undirected) {}
  UNDERSTUDY_HOST_DEVICE Adjacent(const detail::Pull<T>& pull, Vertex v)
      : Adjacent(pull.values, row(pull.in, v), row(pull.out, v), pull.undirected) {}

  UNDERSTUDY_HOST_DEVICE static Row row(const detail::EdgeRows& rows, Vertex v) {
    if (rows.offsets == nullptr) return {nullptr, {}, 0};
    const std::uint64_t first = rows.offsets[v];
    return {rows.ends + first, rows.weights.from(first), rows.offsets[v + 1] - first};
  }

  template <class Values>
  UNDERSTUDY_HOST_DEVICE static T most_frequent_by_pairs(const Values& values, std::size_t size) {
    T best = values[0];
    std::size_t most = 1;
    for (std::size_t i = 1; i < size; ++i) {
      std::size_t count = 1;
      for (std::size_t j = 0; j < i; ++j) count += static_cast<std::size_t>(values[j] == values[i]);
      best = count + static_cast<std::size_t>(values[i] < best) > most ? values[i] : best;
      most = count > most ? count : most;
    }
    return best;
  }

  template <std::size_t kSize>
  UNDERSTUDY_HOST_DEVICE T most_frequent_of_few() const {
    T values[kSize];
    for (std::size_t i = 0; i < kSize; ++i) values[i] = (*this)[i];
    return most_frequent_by_pairs(values, kSize);
  }

  // It takes its operands by value, so that the caller need not keep itself in memory.
  static T most_frequent_by_table(const T* values, const std::uint32_t* in, std::size_t in_size,
                                  const std::uint32_t* out, std::size_t out_size);

  const T* values_;
  Row in_;
  Row out_;
  bool undirected_;
};

/// Declared state with a number for each vertex, zero at first, which its neighbours see from the
/// next superstep on. Only changes cross between workers, and like messages they keep the run going
/// for a superstep. `T` is `double`, `float`, `std::int64_t` or `std::int32_t`. A job that
/// declares one runs on the CPU.
///
///     Mirrored<std::int64_t> label{this, "label"};
template <class T>
class Mirrored {
  static_assert(detail::kIsVertexNumber<T>,
                "a Mirrored holds a double, a float, a std::int64_t or a std::int32_t; for any "
                "other type, use LocalGraph::update_ghosts");

 public:
  Mirrored(GraphActor* job, const std::string& name);
  ~Mirrored();

  /// The value of each of this worker's vertices.
  View<const T> read() const;
  /// For use in a superstep, after its pull if it has one. The next pull then visits every vertex.
  View<T> write();

  /// Replaces all values at once by `kernel(value, Adjacent<T>)`. It throws FatalError if they
  /// have been written or pulled in this superstep already.
  ///
  /// It may skip a vertex if neither its value nor a neighbour's has changed since the last pull,
  /// so call `write` before you pull with another kernel.
  template <class Kernel>
  void pull(const Kernel& kernel) {
    static_assert(std::is_invocable_r_v<T, Kernel, T, Adjacent<T>>,
                  "the kernel of a pull takes a value and Adjacent, and returns a value");
    const detail::Pull<T> all = begin_pull();
    detail::parallel_chunks(all.next.size(), kChunk, [&](std::size_t begin, std::size_t end) {
      const detail::Pull<T> own = all;
      for (auto v = static_cast<Vertex>(begin); v < end; ++v) {
        const T value = own.values[own.first_own + v];
        own.next[v] = value;
        if (own.awake[v] != 0) own.next[v] = kernel(value, Adjacent<T>(own, v));
      }
    });
    end_pull();
  }

  /// What `output.write(mirrored)` does: one row for each vertex.
  void write_to(Output& output) const;

 private:
  static constexpr std::size_t kChunk = 1024;

  detail::Pull<T> begin_pull();
  void end_pull();

  std::unique_ptr<engine::Mirrors<T>> mirrors_;
};

}  // namespace understudy
