// Opens the files of a graph in any format, splits them between workers and parses them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/graphs/graph_reader.hpp"

namespace understudy::engine {

/// The file that lists the vertices of the edge list `path`, if its name calls for one.
std::optional<std::string> vertex_list_path(const std::string& path);

/// Splits the reader's body into `parts` pieces of about equal size, and returns number `part`.
Piece share_of(const GraphReader& reader, std::size_t part, std::size_t parts,
               const GraphRules& rules);

/// Parses `share` on the kernel threads, and hands the edges to `take` in batches: several at once,
/// and in any order. Under --max-bad-records it appends the offsets of the bad records to `bad`.
Findings read_in_pieces(const GraphReader& reader, const Piece& share, const GraphRules& rules,
                        const std::function<void(const EdgeBatch&)>& take,
                        std::vector<std::uint64_t>* bad = nullptr);

/// Throws InputError if the `findings` for the whole body have too many bad records, or contradict
/// the file's header.
void check_findings(const GraphReader& reader, const GraphRules& rules, const Findings& findings);

/// Writes the list of the bad records at the ascending offsets.
void list_bad_records(const GraphReader& reader, const GraphRules& rules,
                      std::span<const std::uint64_t> offsets);

struct GraphFindings {
  void add(const GraphFindings& other) {
    edges.add(other.edges);
    vertices.add(other.vertices);
  }

  Findings edges;
  Findings vertices;
};

class GraphFiles {
 public:
  /// Reads the head of each file, or throws InputError. See `Content` for `bytes`.
  GraphFiles(const Source& source, const GraphNeeds& needs,
             std::optional<std::string_view> bytes = std::nullopt);

  const GraphReader& edges() const { return *edges_; }
  /// The list of vertices, read as edges from each to itself; null if there is none.
  const GraphReader* vertices() const { return vertices_.get(); }

  struct Outcome {
    GraphRules rules;
    GraphFindings findings;
  };
  /// Calls `pass`, which reads both files in full under the given rules, until its findings confirm
  /// the rules: nearly always once, and at most three times. Throws InputError for bad files.
  Outcome settle(const std::function<GraphFindings(const GraphRules&)>& pass) const;

  /// About how many edges are listed, from a few pieces of the file.
  double estimate_edges() const;

  /// How the files were read, such as "an edge list with tabs, ...".
  std::string describe(const Outcome& outcome) const;

 private:
  GraphRules guess_rules() const;
  GraphRules rules_for(const GraphFindings& findings, GraphRules used) const;

  Content content_;
  std::optional<Content> vertex_content_;
  std::unique_ptr<GraphReader> edges_;
  std::unique_ptr<GraphReader> vertices_;
  bool may_have_text_ = false;
};

}  // namespace understudy::engine
