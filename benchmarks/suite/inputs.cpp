#include "benchmarks/suite/inputs.hpp"

#include <algorithm>
#include <fstream>
#include <numeric>
#include <random>

#include "benchmarks/generators.hpp"

namespace understudy::benchmarks {
namespace {

namespace fs = std::filesystem;

Path generated(const Recipe& recipe, const Path& path) {
  if (!fs::exists(path)) generate_file(recipe, path);
  return path;
}

Uniform uniform_shape(std::uint64_t vertices) {
  return {.vertices = vertices, .edges = 10 * vertices, .sparse_ids = true};
}

}  // namespace

Path made_once(const Path& path, const std::function<void(std::ostream&)>& write) {
  if (fs::exists(path)) return path;
  const Path draft = path.string() + ".draft";
  std::ofstream file(draft, std::ios::binary);
  write(file);
  if (!file.flush()) throw std::runtime_error("cannot write " + draft.string());
  fs::rename(draft, path);
  return path;
}

Inputs::Inputs(const Path& folder, bool small)
    : folder_(fs::absolute(folder) / (small ? "small" : "full")), small_(small) {
  fs::create_directories(folder_);
}

// GAPBS tells a file's format by these extensions.
template <class Shape>
Graph& Inputs::graph(const std::string& name, Shape shape, bool directed) {
  Graph::Files files{.edges = generated(shape, folder_ / (name + ".el")), .directed = directed};
  shape.weights = true;
  files.weighted = generated(shape, folder_ / (name + ".wel"));
  return graphs_.try_emplace(name, files).first->second;
}

Graph& Inputs::kron() { return graph("kron", Kronecker{.scale = small_ ? 10U : 20U}, false); }

Graph& Inputs::grid() { return graph("grid", Grid{.side = small_ ? 30U : 1000U}, false); }

Graph& Inputs::uniform() {
  return graph("uniform", uniform_shape(small_ ? 1000 : 1'000'000), true);
}

Graph& Inputs::tenth() { return graph("tenth", uniform_shape(small_ ? 100 : 100'000), true); }

Graph Inputs::kronecker(unsigned scale) const {
  const Path path = folder_ / ("kron" + std::to_string(scale) + ".el");
  return Graph({.edges = generated(Kronecker{.scale = scale}, path)});
}

Graph Inputs::shuffled_path() const {
  return Graph({.edges = made_once(folder_ / "path.el", [&](std::ostream& file) {
                  std::vector<int> ids(small_ ? 500 : 5'000'000);
                  std::iota(ids.begin(), ids.end(), 0);
                  std::shuffle(ids.begin() + 2, ids.end(), std::mt19937(ids.size()));
                  for (std::size_t at = 1; at < ids.size(); ++at)
                    file << ids[at - 1] << ' ' << ids[at] << '\n';
                })});
}

Graph& Inputs::ten_edges() {
  const Path ring = made_once(folder_ / "ring.el", [](std::ostream& file) {
    for (int vertex = 0; vertex < 10; ++vertex) file << vertex << ' ' << (vertex + 1) % 10 << '\n';
  });
  return graphs_.try_emplace("ring", Graph::Files{.edges = ring}).first->second;
}

Path Inputs::table_path() const {
  return generated(Table{.rows = small_ ? 4000U : 1'000'000U, .columns = 32, .label = true},
                   folder_ / "table.csv");
}

const PlainTable& Inputs::table() {
  if (!table_) table_.emplace(table_path());
  return *table_;
}

}  // namespace understudy::benchmarks
