// An array of edge weights, as bytes. Its size divided by the number of edges is their width, so
// the doubles that release 1.0 stored are such an array too.
#pragma once

#include <cstddef>
#include <span>

#include "understudy/detail/array.hpp"
#include "understudy/detail/edge_weights.hpp"

namespace understudy::engine {

using detail::EdgeWeights;

class PackedWeights : public Array<std::byte> {
 public:
  using Array<std::byte>::Array;

  /// A job reads them as doubles, whatever their width.
  friend detail::TypeTag type_tag(detail::TypeOf<PackedWeights>) {
    return type_tag(detail::TypeOf<Array<double>>());
  }

  EdgeWeights view(std::size_t edges) const {
    return size() == 0 ? EdgeWeights() : EdgeWeights(data(), size() / edges);
  }

  /// `weight` fits `width`.
  void set(std::size_t edge, std::size_t width, double weight);

  /// Stores the weights of all `edges` in the least width that holds them, and frees the rest.
  void narrow(std::size_t edges);
};

}  // namespace understudy::engine
