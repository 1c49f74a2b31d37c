// `EdgeColumn`: a further number for each edge, such as a time.
#pragma once

#include <string>

#include "understudy/array.hpp"
#include "understudy/parameter.hpp"

namespace understudy {

class GraphActor;

namespace engine {
class Graph;
}

/// Declares the option `--name COLUMN`, which chooses a column of the edge list by its name or its
/// number from 1. The default is the column called `name`. Each of its cells is a finite number, or
/// an ISO 8601 date or time, which is read as the seconds since 1970 in UTC.
///
///     EdgeColumn time{this, "time", "When each edge happened"};
///     const double when = time.out()[graph.out(v).number(e)];
///
/// Where repeated edges are merged, the value is that of the first with the weight that is kept or,
/// if weights are added or not read, of the first in the file.
class EdgeColumn final : public detail::Member {
 public:
  EdgeColumn(GraphActor* job, const std::string& name, std::string help);

  /// The values by `Edges::number`, for the out-edges and for the in-edges.
  View<const double> out() const { return (out_->size() != 0 ? out_ : in_)->read(); }
  View<const double> in() const { return in_->read(); }

 private:
  friend class engine::Graph;

  Parameter<std::string> column_;
  Constant<Array<double>> in_;
  Constant<Array<double>> out_;  ///< Empty in an undirected graph.
};

}  // namespace understudy
