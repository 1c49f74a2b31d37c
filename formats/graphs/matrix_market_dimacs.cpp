#include "formats/graphs/matrix_market_dimacs.hpp"

#include <fmt/core.h>

#include <span>
#include <utility>

#include "formats/graphs/numeric_fast_path.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

// Fortran writes "1.5D+02".
std::optional<double> parse_value(std::string_view word) {
  if (const std::optional<double> number = parse_number(word)) return number;
  std::string text = lower_case(word);
  std::ranges::replace(text, 'd', 'e');
  return parse_number(text);
}

}  // namespace

EntryList::EntryList(const Content& content, const GraphNeeds& needs, EntryForm form)
    : GraphReader(content, needs), form_(std::move(form)) {
  set_body(form_.body);
  declare_vertices(form_.rows, form_.size_line);
  if (form_.symmetry == EntryForm::kSymmetric) declare_undirected();
  if (weighted() && form_.values == 0) {
    content.refuse("the job needs weights, but this is " + form_.description + ", which has none");
  }
}

void EntryList::check_whole(const Findings& findings) const {
  check_count(findings.records, form_.entries, form_.lead.empty() ? "entries" : "edges",
              form_.size_line);
}

void EntryList::read(const Piece& piece, const GraphRules& /*rules*/, EdgeBatch& batch) const {
  bool plain = form_.lead.empty() && form_.symmetry != EntryForm::kSkew;
  for (std::string_view text = text_of(piece); !text.empty();) {
    plain = plain && read_plain(text, batch);
    const std::string_view whole = take_line(text);
    const std::string_view line = trim(whole);
    if (line.empty() || line == "\x1a" || form_.skipped.find(line.front()) != kNowhere) continue;
    ++batch.findings.records;
    if (auto fault = read_entry(line, batch))
      batch.add_bad(content().offset_of(whole), std::move(*fault));
  }
}

// Takes nothing, and returns false, if an entry is out of bounds.
bool EntryList::read_plain(std::string_view& text, EdgeBatch& batch) const {
  const std::size_t before = batch.size;
  const char* rest =
      parse_plain_lines(text.begin(), text.end(), {kWhitespace, weighted(), !weighted()}, batch);
  for (const IdEdge edge : std::span(batch.edges.data() + before, batch.size - before)) {
    if (holds(edge.source, edge.target)) continue;
    batch.size = before;
    return false;
  }
  batch.findings.records += batch.size - before;
  text = {rest, text.end()};
  return true;
}

std::optional<std::string> EntryList::read_entry(std::string_view line, EdgeBatch& batch) const {
  if (line.size() > kMostLineBytes) return kLineTooLong;
  std::string_view rest = line;
  if (!form_.lead.empty()) {
    const std::string_view lead = take_word(rest);
    if (lead.size() != 1 || form_.lead.find(lead) == kNowhere) {
      return fmt::format("{} is not an edge, which starts with '{} '", quoted_excerpt(line),
                         form_.lead[0]);
    }
  }
  std::array<std::uint64_t, 2> ends{};
  for (std::uint64_t& end : ends) {
    const std::string_view word = take_word(rest);
    if (word.empty()) return "an endpoint is missing in " + quoted_excerpt(line);
    const std::optional<std::uint64_t> number = parse_count(word);
    if (!number) return quoted_excerpt(word) + " is not a whole number from 1 up";
    end = *number;
  }
  if (!holds(ends[0], ends[1])) {
    return fmt::format(
        "row {}, column {} is outside the declared range of {} by {}, which counts from 1", ends[0],
        ends[1], form_.rows, form_.columns);
  }
  const IdEdge edge{static_cast<std::int64_t>(ends[0]), static_cast<std::int64_t>(ends[1])};
  if (weighted()) {
    if (auto fault = read_value(rest, edge, batch)) return fault;
  }
  batch.edges[batch.size++] = edge;
  if (form_.symmetry == EntryForm::kSkew && edge.source != edge.target) {
    batch.edges[batch.size++] = {edge.target, edge.source};
  }
  return std::nullopt;
}

std::optional<std::string> EntryList::read_value(std::string_view rest, IdEdge edge,
                                                 EdgeBatch& batch) const {
  std::string_view word;
  for (std::size_t value = 0; value < form_.values; ++value) word = take_word(rest);
  if (word.empty()) return "an entry is a row, a column and a value, but this one has no weight";
  if (!trim(rest).empty())
    return "extra text follows the value of this entry: " + quoted_excerpt(trim(rest));
  double& weight = batch.weights[batch.size];
  if (const char* cause = accept_weight(parse_value(word), weight))
    return quoted_excerpt(word) + " " + cause;
  if (form_.symmetry != EntryForm::kSkew) return std::nullopt;
  if (edge.source == edge.target && weight != 0)
    return "a skew-symmetric matrix has only zeros on its diagonal";
  const char* cause = accept_weight(-weight, batch.weights[batch.size + 1]);
  if (cause == nullptr) return std::nullopt;
  return "the mirror image of " + quoted_excerpt(word) + " in a skew-symmetric matrix " + cause;
}

}  // namespace understudy::engine
