#include "formats/graphs/graph_files.hpp"

#include <fmt/format.h>

#include <mutex>
#include <utility>

#include "formats/bad_records.hpp"
#include "formats/bytes/compression.hpp"
#include "formats/bytes/object_listing.hpp"
#include "formats/detection.hpp"
#include "formats/graphs/adjacency_list.hpp"
#include "formats/graphs/column_edges.hpp"
#include "formats/graphs/edge_list.hpp"
#include "formats/graphs/matrix_market_dimacs.hpp"
#include "formats/graphs/metis.hpp"
#include "formats/graphs/numpy_edges.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

// The edges of a piece stay in the cache until they are taken.
std::size_t piece_size(const GraphReader& reader) {
  constexpr std::size_t kBytes = std::size_t{64} << 10;
  return reader.content().is_text() ? kBytes : kBytes / sizeof(IdEdge);
}

constexpr std::size_t kPiecesInTask = 16;

// Takes the first records, of about `size`, off `rest`.
Piece take_piece(const GraphReader& reader, Piece& rest, std::size_t size,
                 const GraphRules& rules) {
  const std::size_t end =
      rest.size() <= size ? rest.end : reader.record_start(rest, rest.begin + size, rules);
  const Piece piece{rest.begin, end, rest.records_before};
  rest = {end, rest.end, rest.records_before + reader.records_in(piece)};
  return piece;
}

CauseAt cause_finder(const GraphReader& reader, const GraphRules& rules) {
  return [&reader, &rules](std::size_t offset) {
    const Piece& body = reader.body();
    Piece rest{offset, body.end, reader.records_in({body.begin, offset})};
    EdgeBatch batch;
    reader.parse(reader.load(take_piece(reader, rest, 1, rules)), rules, batch);
    return batch.findings.bad != 0 ? batch.first_cause : kFileChanged;
  };
}

Source read_by_range(Source source) {
  source.by_range = true;
  return source;
}

std::unique_ptr<GraphReader> read_entries(const Content& content, const GraphNeeds& needs,
                                          EntryForm form) {
  if (form.rows != form.columns) {
    content.refuse(form.size_line,
                   fmt::format("the matrix is not square ({} by {}), so it is not a graph",
                               form.rows, form.columns));
  }
  return std::make_unique<EntryList>(content, needs, std::move(form));
}

}  // namespace

std::optional<std::string> vertex_list_path(const std::string& path) {
  const std::string_view plain = without_compression_suffix(path);
  if (!plain.ends_with(".e")) return std::nullopt;
  return std::string(path).replace(plain.size() - 1, 1, "v");
}

Piece share_of(const GraphReader& reader, std::size_t part, std::size_t parts,
               const GraphRules& rules) {
  const Piece& body = reader.body();
  const auto bound = [&](std::size_t index) {
    if (index == parts) return body.end;
    return reader.record_start(body, body.begin + share_start(body.size(), index, parts), rules);
  };
  const std::size_t begin = bound(part);
  return {begin, bound(part + 1), reader.records_in({body.begin, begin})};
}

Findings read_in_pieces(const GraphReader& reader, const Piece& share, const GraphRules& rules,
                        const std::function<void(const EdgeBatch&)>& take,
                        std::vector<std::uint64_t>* bad) {
  if (!reader.content().options().bad_records) bad = nullptr;
  std::mutex mutex;
  Findings findings;
  std::vector<EdgeBatch> spare;  // Fresh memory for each task would cost more than its parsing.
  const auto read_task = [&](Piece rest) {
    std::unique_lock lock(mutex);
    EdgeBatch batch = spare.empty() ? EdgeBatch() : std::move(spare.back());
    if (!spare.empty()) spare.pop_back();
    while (rest.size() != 0) {
      lock.unlock();
      reader.parse(take_piece(reader, rest, piece_size(reader), rules), rules, batch);
      take(batch);
      lock.lock();
      findings.add(batch.findings);
      if (bad != nullptr) bad->insert(bad->end(), batch.bad.begin(), batch.bad.end());
    }
    spare.push_back(std::move(batch));
  };
  for (Piece rest = share; rest.size() != 0;) {
    Piece window = reader.load(rest);
    rest.begin = window.end;
    std::vector<Piece> tasks;
    while (window.size() != 0)
      tasks.push_back(take_piece(reader, window, kPiecesInTask * piece_size(reader), rules));
    detail::parallel_for(tasks.size(), [&](std::size_t task) { read_task(tasks[task]); });
  }
  if (bad != nullptr) std::ranges::sort(*bad);
  return findings;
}

void check_findings(const GraphReader& reader, const GraphRules& rules, const Findings& findings) {
  const CauseAt cause_at = cause_finder(reader, rules);
  if (findings.bad != 0 && !reader.may_skip_records()) {
    reader.content().refuse(findings.first_bad, cause_at(findings.first_bad));
  }
  check_bad_records(reader.content(), findings.bad, findings.records, findings.first_bad, cause_at);
  if (reader.content().is_whole()) reader.check_whole(findings);
}

void list_bad_records(const GraphReader& reader, const GraphRules& rules,
                      std::span<const std::uint64_t> offsets) {
  list_bad_records(reader.content(), offsets, cause_finder(reader, rules));
}

GraphFiles::GraphFiles(const Source& source, const GraphNeeds& needs,
                       std::optional<std::string_view> bytes)
    : content_(read_by_range(source), bytes) {
  const Format format = find_format(content_, Purpose::kGraph);
  // Only the reader of edge lists fetches what it needs.
  if (format != Format::kDelimited) content_.fetch_all();
  if (format != Format::kDelimited && format != Format::kColumns &&
      !source.options.further.empty()) {
    content_.refuse(fmt::format("the job reads the column --{} of an edge list, but this is {}",
                                source.options.further[0].option, name_of(format)));
  }
  if (format == Format::kColumns) {
    edges_ = make_column_reader(content_, needs);
    return;
  }
  if (format == Format::kMatrixMarket)
    edges_ = read_entries(content_, needs, read_matrix_market_header(content_));
  if (format == Format::kDimacs)
    edges_ = read_entries(content_, needs, read_dimacs_header(content_));
  if (format == Format::kMetis) edges_ = make_metis_reader(content_, needs);
  if (format == Format::kNumpy) edges_ = make_numpy_reader(content_, needs);
  const ReadOptions& options = content_.options();
  if (edges_ && (options.bipartite || (options.directed && edges_->declares_undirected()))) {
    content_.refuse(fmt::format("{} is for edge lists and adjacency lists, but this is {}",
                                options.bipartite ? "--bipartite" : "--directed",
                                edges_->describe()));
  }
  if (edges_) return;

  may_have_text_ = true;
  if (format == Format::kAdjacency) {
    using enum AdjacencyList::Wanted;
    edges_ = std::make_unique<AdjacencyList>(content_, needs, kEdges);
    vertices_ = std::make_unique<AdjacencyList>(content_, needs, kLoneVertices);
    return;
  }
  auto list = std::make_unique<EdgeList>(content_, needs);
  const std::optional<std::string> path = vertex_list_path(source.path);
  if (std::optional<Source> listed = path ? companion_of(source, *path) : std::nullopt) {
    if (options.bipartite)
      content_.refuse("--bipartite cannot tell the sides of the vertices in " + *path);
    listed->options.bad_records.reset();
    listed->options.further.clear();
    listed->options.wants_offsets = false;
    if (!source.unpacked.empty()) listed->unpacked = source.unpacked + ".v";
    vertices_ = std::make_unique<EdgeList>(vertex_content_.emplace(std::move(*listed)), *list);
  }
  edges_ = std::move(list);
}

// Counts from pieces that were cut within a record mean nothing.
GraphRules GraphFiles::rules_for(const GraphFindings& findings, GraphRules used) const {
  Findings all = findings.edges;
  all.add(findings.vertices);
  if (all.open_quotes != 0 && !used.spans_lines) return {used.ids, true};
  if (!may_have_text_) return used;
  const ReadOptions& options = content_.options();
  constexpr IdRules kAsWritten{true, {false, false}};
  IdRules ids = all.statistics.rules();
  const IdStatistics::Counts met = all.statistics.both();
  if (options.from_result)
    ids = met.codes + met.floats + met.mangled + met.words == 0 ? IdRules{} : kAsWritten;
  if (options.text_ids) ids = *options.text_ids ? kAsWritten : IdRules{};
  ids.text = ids.text || options.bipartite;
  return {ids, used.spans_lines};
}

GraphRules GraphFiles::guess_rules() const {
  if (const std::optional<GraphRules> known = edges_->known_rules()) return *known;
  const GraphRules careful{.spans_lines = true};
  Piece body = edges_->body();
  EdgeBatch head;
  edges_->parse(take_piece(*edges_, body, piece_size(*edges_), careful), careful, head);
  return {rules_for({head.findings}, careful).ids, head.findings.open_quotes != 0};
}

double GraphFiles::estimate_edges() const {
  constexpr std::size_t kPieces = 16;
  const GraphRules rules = guess_rules();
  const Piece& body = edges_->body();
  double edges = 0;
  EdgeBatch batch;
  for (std::size_t part = 0; part < kPieces; ++part) {
    const std::size_t offset = body.begin + share_start(body.size(), 2 * part + 1, 2 * kPieces);
    Piece rest{edges_->record_start(body, offset, rules), body.end};
    if (rest.size() == 0) continue;
    const Piece piece = edges_->load(take_piece(*edges_, rest, piece_size(*edges_), rules));
    edges_->parse(piece, rules, batch);
    edges += static_cast<double>(batch.size) / static_cast<double>(piece.size());
  }
  return edges / kPieces * static_cast<double>(body.size());
}

GraphFiles::Outcome GraphFiles::settle(
    const std::function<GraphFindings(const GraphRules&)>& pass) const {
  constexpr int kMostPasses = 3;
  GraphRules rules = guess_rules();
  for (int passes = 0; passes < kMostPasses; ++passes) {
    const GraphFindings findings = pass(rules);
    const GraphRules used = std::exchange(rules, rules_for(findings, rules));
    if (used != rules) continue;
    check_findings(*edges_, rules, findings.edges);
    if (vertices_) check_findings(*vertices_, rules, findings.vertices);
    return {rules, findings};
  }
  content_.refuse(kFileChanged);
}

std::string GraphFiles::describe(const Outcome& outcome) const {
  const Findings& findings = outcome.findings.edges;
  std::vector<std::string> words{edges_->describe()};
  if (vertex_content_) words.push_back("the vertices of " + vertex_content_->name());
  if (content_.options().bipartite) words.emplace_back("bipartite");
  if (outcome.rules.ids.text) words.emplace_back("text ids");
  const IdStatistics::Counts met = findings.statistics.both();
  const bool mostly_numbers = met.numbers + met.codes + met.floats + met.mangled > met.words;
  if (outcome.rules.ids.text && !content_.options().text_ids && mostly_numbers &&
      findings.first_text != kNoRecord) {
    const Content::Place place = content_.locate(findings.first_text);
    content_.fetch_lines(place.offset, place.offset);
    words.back() += fmt::format(" because of {} at {}:{}, unless --ids numbers is given",
                                quoted_excerpt(first_line(content_.bytes().substr(place.offset))),
                                content_.parts()[place.part].name, place.line);
  }
  return fmt::to_string(fmt::join(words, "; "));
}

}  // namespace understudy::engine
