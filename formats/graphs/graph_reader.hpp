// The base class of the graph format readers. Any range of records can be parsed on its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bytes/content.hpp"
#include "formats/graphs/id_statistics.hpp"
#include "understudy/detail/array.hpp"
#include "understudy/graph_needs.hpp"

namespace understudy::engine {

inline constexpr const char* kEmptyGraph = "the graph is empty: no line holds an edge";
inline constexpr std::uint64_t kNoRecord = std::numeric_limits<std::uint64_t>::max();

struct IdEdge {
  std::int64_t source;
  std::int64_t target;
};

/// Whole records, by their offsets in the content.
struct Piece {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::uint64_t records_before = 0;  ///< Known only where a format needs it.

  std::size_t size() const { return end - begin; }
};

/// Parsing decisions that are guessed from the head, and confirmed by a pass over the whole file.
struct GraphRules {
  IdRules ids;
  bool spans_lines = false;  ///< Whether a record may span several lines.

  bool operator==(const GraphRules&) const = default;
};

/// Counts from parsing some pieces. Their sum does not depend on how the file was split.
struct Findings {
  void add(const Findings& other);

  std::uint64_t records = 0;  ///< Including the bad ones.
  std::uint64_t bad = 0;
  std::uint64_t first_bad = kNoRecord;
  IdStatistics statistics;
  std::uint64_t first_text = kNoRecord;  ///< The first record with an id that is not a number.
  std::uint64_t open_quotes = 0;
  std::uint64_t edge_ends = 0;   ///< METIS: the neighbours that were listed,
  std::uint64_t self_loops = 0;  ///< those that are the vertex itself,
  std::uint64_t imbalance = 0;   ///< and a sum that is 0 if every edge was listed at both ends.
};

/// The edges of one piece.
struct EdgeBatch {
  /// Empties it, and makes room for `most_edges`.
  void reset(std::size_t most_edges, bool weighted);
  /// Appends the last edge once more, reversed. For a self-loop it only returns false.
  bool mirror_last(bool weighted);
  void add_bad(std::size_t record, std::string cause);

  std::size_t offset = 0;  ///< Of the piece.
  std::size_t size = 0;
  detail::Array<IdEdge> edges;          ///< The first `size`, if ids are numbers.
  std::vector<std::string_view> texts;  ///< Else the source and the target of each.
  detail::Array<double> weights;        ///< The first `size`, if they are read.
  std::deque<std::string> rewritten;    ///< Owns the texts that differ from the file's.
  Findings findings;
  std::vector<std::uint64_t> bad;  ///< The offsets of the bad records.
  std::string first_cause;
};

class GraphReader {
 public:
  GraphReader(const GraphReader&) = delete;
  GraphReader& operator=(const GraphReader&) = delete;
  virtual ~GraphReader() = default;

  const Content& content() const { return content_; }
  /// Whether the batches have weights, or the offsets that take their place.
  bool weighted() const { return needs_.weights || content_.options().wants_offsets; }
  /// Whether the file itself says that its edges have no direction.
  bool declares_undirected() const { return undirected_; }
  /// The vertex count N that the file declares, or 0. The ids are then 1 to N.
  std::uint64_t declared_vertices() const { return vertices_; }
  /// All the records that hold edges.
  const Piece& body() const { return body_; }

  /// Where a record starts at or soon after `offset`, which is `within` a piece.
  virtual std::size_t record_start(const Piece& within, std::size_t offset,
                                   const GraphRules& rules) const;
  /// How many records a piece holds, where `Piece::records_before` is needed; else 0.
  virtual std::uint64_t records_in(const Piece& /*piece*/) const { return 0; }
  virtual std::size_t most_edges(const Piece& piece) const { return piece.size() / 2 + 2; }

  /// About how large the edges would be as text.
  virtual std::size_t plain_bytes() const { return content_.bytes().size(); }
  /// The rules, if the file's types settle them.
  virtual std::optional<GraphRules> known_rules() const { return std::nullopt; }

  /// Makes the first records of `wanted` ready to be parsed, until the next call, and returns them.
  virtual Piece load(const Piece& wanted) const;
  /// The same for the whole body.
  virtual void load_all() const { content_.fetch_all(); }
  /// Sets `values` to the weight, or 0 if the job needs none, and then the further columns of the
  /// good record at `offset`. Only formats with such columns are asked.
  virtual void read_values(std::size_t /*offset*/, std::span<double> /*values*/) const {}

  /// Replaces `batch` by what a loaded piece holds. Several threads may call it at once.
  void parse(const Piece& piece, const GraphRules& rules, EdgeBatch& batch) const;

  /// Throws InputError if the findings for the whole file are not what it declares.
  virtual void check_whole(const Findings& /*findings*/) const {}
  /// Whether the other records still mean the same if a bad one is left out.
  virtual bool may_skip_records() const { return true; }
  /// How the file is read, in a few words.
  virtual std::string describe() const = 0;

 protected:
  GraphReader(const Content& content, const GraphNeeds& needs) : content_(content), needs_(needs) {}

  const GraphNeeds& needs() const { return needs_; }
  std::string_view text_of(const Piece& piece) const {
    return content_.bytes().substr(piece.begin, piece.size());
  }
  void set_body(std::string_view text);
  void set_body(const Piece& piece) { body_ = piece; }
  void declare_undirected() { undirected_ = true; }
  /// Throws InputError, naming the `line` that declares them, if they are too many.
  void declare_vertices(std::uint64_t count, std::string_view line);
  /// Throws InputError, naming `line`, unless as many `things` were found as it declares.
  void check_count(std::uint64_t found, std::uint64_t declared, const char* things,
                   std::string_view line) const;
  /// Sets `weight` to `number`, or returns the end of an error message, such as "is negative".
  const char* accept_weight(std::optional<double> number, double& weight) const;

 private:
  virtual void read(const Piece& piece, const GraphRules& rules, EdgeBatch& batch) const = 0;

  const Content& content_;
  GraphNeeds needs_;
  Piece body_;
  bool undirected_ = false;
  std::uint64_t vertices_ = 0;
};

}  // namespace understudy::engine
