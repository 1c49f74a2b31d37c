#include "formats/graphs/graph_reader.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "formats/text/text_lines.hpp"

namespace understudy::engine {

void Findings::add(const Findings& other) {
  records += other.records;
  bad += other.bad;
  first_bad = std::min(first_bad, other.first_bad);
  statistics.add(other.statistics);
  first_text = std::min(first_text, other.first_text);
  open_quotes += other.open_quotes;
  edge_ends += other.edge_ends;
  self_loops += other.self_loops;
  imbalance += other.imbalance;
}

void EdgeBatch::reset(std::size_t most_edges, bool weighted) {
  size = 0;
  if (edges.size() < most_edges) edges = detail::Array<IdEdge>(most_edges);
  if (weighted && weights.size() < most_edges) weights = detail::Array<double>(most_edges);
  texts.clear();
  rewritten.clear();
  findings = {};
  bad.clear();
}

bool EdgeBatch::mirror_last(bool weighted) {
  const IdEdge edge = edges[size - 1];
  if (texts.empty() ? edge.source == edge.target : texts.end()[-1] == texts.end()[-2]) return false;
  if (!texts.empty()) texts.insert(texts.end(), {texts.end()[-1], texts.end()[-2]});
  if (weighted) weights[size] = weights[size - 1];
  edges[size++] = {edge.target, edge.source};
  return true;
}

void EdgeBatch::add_bad(std::size_t record, std::string cause) {
  if (findings.bad++ == 0) {
    findings.first_bad = record;
    first_cause = std::move(cause);
  }
  bad.push_back(record);
}

std::size_t GraphReader::record_start(const Piece& within, std::size_t offset,
                                      const GraphRules& /*rules*/) const {
  content_.fetch_lines(offset - std::min<std::size_t>(offset, 1), offset);
  return within.begin + next_line_start(text_of(within), offset - within.begin);
}

Piece GraphReader::load(const Piece& wanted) const {
  content_.fetch_lines(wanted.begin, wanted.end);
  return wanted;
}

void GraphReader::parse(const Piece& piece, const GraphRules& rules, EdgeBatch& batch) const {
  batch.reset(most_edges(piece), weighted());
  batch.offset = piece.begin;
  read(piece, rules, batch);
}

void GraphReader::set_body(std::string_view text) {
  body_ = {content_.offset_of(text), content_.offset_of(text) + text.size()};
}

void GraphReader::declare_vertices(std::uint64_t count, std::string_view line) {
  const std::uint64_t most =
      content_.is_whole() ? most_declared_vertices(content_.bytes().size()) : kMostVertices;
  if (count > most) {
    content_.refuse(line, fmt::format("the file declares {} vertices, which is too many: the limit "
                                      "for a file of its size is {}",
                                      count, most));
  }
  vertices_ = count;
}

void GraphReader::check_count(std::uint64_t found, std::uint64_t declared, const char* things,
                              std::string_view line) const {
  if (found == declared) return;
  content_.refuse(
      line, found < declared
                ? fmt::format("the file ends after {} of its {} {}, as if it were cut off", found,
                              declared, things)
                : fmt::format("the file declares {} {}, but has {}", declared, things, found));
}

const char* GraphReader::accept_weight(std::optional<double> number, double& weight) const {
  if (!number || !std::isfinite(*number)) return "is not a finite number";
  if (*number < 0 && !needs_.negative_weights) return "is negative, which this job does not allow";
  weight = *number == 0 ? 0 : *number;  // No -0, or the order of repeats could matter.
  return nullptr;
}

}  // namespace understudy::engine
