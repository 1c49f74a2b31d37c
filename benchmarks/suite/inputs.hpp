// The suite's inputs. Each is generated when it is first needed, and kept for later runs.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <string>

#include "benchmarks/suite/graph.hpp"
#include "benchmarks/suite/plain_checks.hpp"

namespace understudy::benchmarks {

/// Has `write` fill the file, unless it is there. An interrupted call leaves no such file.
Path made_once(const Path& path, const std::function<void(std::ostream&)>& write);

class Inputs {
 public:
  Inputs(const Path& folder, bool small);

  const Path& folder() const { return folder_; }

  /// Graph500's Kronecker graph of scale 20, undirected.
  Graph& kron();
  /// 1000 by 1000, undirected.
  Graph& grid();
  /// 10 million directed edges among a million vertices with sparse 63-bit ids, all equally likely.
  Graph& uniform();
  /// Likewise, with a tenth of the vertices and edges.
  Graph& tenth();
  /// Undirected and without weights, as is the next. The caller keeps these two.
  Graph kronecker(unsigned scale) const;
  /// 5 million vertices, whose ids are shuffled but for the first two.
  Graph shuffled_path() const;
  /// A ring.
  Graph& ten_edges();

  /// A million rows of 32 columns and a "label", in CSV. The points fill a cube evenly, so k-means
  /// does not settle early.
  Path table_path() const;
  const PlainTable& table();

 private:
  template <class Shape>
  Graph& graph(const std::string& name, Shape shape, bool directed);

  Path folder_;
  bool small_;
  std::map<std::string, Graph> graphs_;
  std::optional<PlainTable> table_;
};

}  // namespace understudy::benchmarks
