#include "cli/commands/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "benchmarks/generators.hpp"
#include "cli/options/run_options.hpp"
#include "cli/options/values.hpp"
#include "cli/output/printer.hpp"
#include "cli/output/whole_file.hpp"
#include "cli/signals.hpp"
#include "formats/limits.hpp"
#include "formats/writers/result_format.hpp"
#include "kernels/threads.hpp"
#include "runs/launch/worker_layout.hpp"

namespace understudy::engine {
namespace {

using benchmarks::kMostItems;
using benchmarks::Recipe;

constexpr std::uint64_t kEdgesPerVertex = 16;

template <class Number>
void read(const Arguments& arguments, const char* option, Number& number, std::uint64_t least,
          std::uint64_t most) {
  if (const auto text = given(arguments, option)) {
    number = static_cast<Number>(text->count(least, most));
  }
}

void check_size(std::uint64_t count, const char* items) {
  if (count <= kMostItems) return;
  throw InputError(
      fmt::format("that would be {} {}, but the limit is {}", count, items, kMostItems));
}

Recipe read_kronecker(const Arguments& arguments) {
  benchmarks::Kronecker graph{.weights = arguments.flag("--weights"),
                              .sparse_ids = arguments.flag("--sparse-ids")};
  read(arguments, "--scale", graph.scale, 1, benchmarks::kMostScale);
  read(arguments, "--edge-factor", graph.edge_factor, 1, 1'000'000);
  check_size(std::uint64_t{graph.edge_factor} << graph.scale, "edges");
  return graph;
}

Recipe read_uniform(const Arguments& arguments) {
  benchmarks::Uniform graph{.weights = arguments.flag("--weights"),
                            .sparse_ids = arguments.flag("--sparse-ids")};
  read(arguments, "--vertices", graph.vertices, 1, kMostVertices);
  graph.edges = kEdgesPerVertex * graph.vertices;
  read(arguments, "--edges", graph.edges, 1, kMostItems);
  return graph;
}

Recipe read_grid(const Arguments& arguments) {
  benchmarks::Grid grid{.weights = arguments.flag("--weights")};
  read(arguments, "--side", grid.side, 2, benchmarks::kMostSide);
  return grid;
}

Recipe read_table(const Arguments& arguments) {
  benchmarks::Table table{.label = arguments.flag("--label")};
  read(arguments, "--rows", table.rows, 1, kMostItems);
  read(arguments, "--columns", table.columns, 1, benchmarks::kMostColumns);
  read(arguments, "--clusters", table.clusters, 0, benchmarks::kMostClusters);
  check_size(table.rows * table.columns, "cells");
  if (table.label && table.clusters == 1) {
    throw InputError("--label needs two classes, so it cannot be used with --clusters 1");
  }
  const auto format = given(arguments, "--format");
  table.numpy = format ? format->choice({"csv", "npy"}) == 1
                       : result_format_for(path(arguments, "-o")) == ResultFormat::kNumpy;
  return table;
}

struct Kind {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  Recipe (*read)(const Arguments&);
};

std::vector<Kind> kinds() {
  const Option weights{"--weights", "", "Add a weight from 1 to 255 to each edge"};
  const Option sparse{"--sparse-ids", "", "Spread the vertex ids over 63 bits"};
  return {{"kronecker",
           "A Graph500 Kronecker graph, with skewed degrees",
           {{"--scale", "S", "2^S vertices, with S up to 30 (default: 16)"},
            {"--edge-factor", "F", "Edges per vertex (default: 16)"},
            weights,
            sparse},
           read_kronecker},
          {"uniform",
           "A graph whose edges join vertices at random",
           {{"--vertices", "N", "Number of vertices, up to 4000000000 (default: 65536)"},
            {"--edges", "M", "Number of edges, up to 100000000000 (default: 16 per vertex)"},
            weights,
            sparse},
           read_uniform},
          {"grid",
           "A square grid, with each edge listed once",
           {{"--side", "N", "Vertices along a side, up to 60000 (default: 256)"}, weights},
           read_grid},
          {"table",
           "Points for kmeans and logreg",
           {{"--rows", "N", "Number of points (default: 100000)"},
            {"--columns", "D", "Coordinates per point, up to 100000 (default: 8)"},
            {"--clusters", "K", "Group the points around K centres (default: 0, uniform)"},
            {"--label", "", "Add a last column of 0 or 1, named label"},
            {"--format", "csv|npy", "Output format (default: npy for a .npy name, else csv)"}},
           read_table}};
}

// Refuses a file name whose extension implies another format.
void check_name(const std::string& output, const Recipe& recipe) {
  const auto* table = std::get_if<benchmarks::Table>(&recipe);
  check_result_name(output);
  const ResultFormat named = result_format_for(output);
  const bool fits = table != nullptr
                        ? named == ResultFormat::kTsv ||
                              named == (table->numpy ? ResultFormat::kNumpy : ResultFormat::kCsv)
                        : named == ResultFormat::kTsv;
  if (fits) return;
  throw InputError(fmt::format("{} would hold {}; use an extension that matches", output,
                               table == nullptr ? "an edge list with spaces"
                               : table->numpy   ? "a NumPy array"
                                                : "CSV"));
}

int generate(const std::string& command, Kind kind, std::span<const std::string> words) {
  kind.options.insert(
      kind.options.end(),
      {{"--seed", "N", "Random seed; the same seed gives the same file (default: 1)"},
       {"--threads", "T", "Threads; the output does not depend on them (default: one per core)"},
       {"-o", "FILE", "Where to write (default: standard output)"}});
  const auto arguments = parse_or_help({command, kind.summary, kind.options, ""}, words);
  if (!arguments) return 0;
  Recipe recipe = kind.read(*arguments);
  std::visit([&](auto& any) { read(*arguments, "--seed", any.seed, 0, UINT64_MAX); }, recipe);
  std::uint32_t threads = usable_cores();
  read(*arguments, "--threads", threads, 1, kMaxThreads);
  const std::string output = path(*arguments, "-o");
  check_name(output, recipe);
  std::stop_source stop;
  ResultTarget target(output, {}, S3Client({.cancelled = [&] { return stop.stop_requested(); }}));

  const StopSignals signals([&] { stop.request_stop(); });
  const std::shared_ptr<const void> pool = share_kernel_threads(std::min(threads, usable_cores()));
  const auto source = [&](const ByteSink& sink) {
    const auto write = [&](const ByteSink& plain) { benchmarks::generate(recipe, plain); };
    compress(compression_for(output), write, sink);
  };
  if (write_whole(target, source, stop.get_token())) return 0;
  say("stopped");
  return exit_status(RunStatus::kStopped);
}

}  // namespace

int generate_command(const std::string& command, std::span<const std::string> words) {
  const std::string first = words.empty() ? "" : words.front();
  std::string list;
  for (const Kind& kind : kinds()) {
    if (kind.name == first)
      return generate(fmt::format("{} {}", command, first), kind, words.subspan(1));
    list += fmt::format("  {:<14}{}\n", kind.name, kind.summary);
  }
  if (first != "--help" && first != "-h") {
    throw InputError("name kronecker, uniform, grid or table after 'generate'" +
                     (first.empty() ? "" : ", not '" + first + "'"));
  }
  std::cout << fmt::format(
      "Generates a random graph or table.\n\nUsage: {0} KIND [-o FILE] [options]\n"
      "       {0} KIND --help\n\nKinds:\n{1}",
      command, list);
  return 0;
}

}  // namespace understudy::engine
