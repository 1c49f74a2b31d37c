// Detects Matrix Market and DIMACS files, and parses their headers.
#include <fmt/core.h>

#include "formats/bytes/compression.hpp"
#include "formats/graphs/matrix_market_dimacs.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

using Words = std::vector<std::string_view>;

// Takes lines off `text` up to the first that is not blank and starts with none of `skipped`.
std::string_view take_filled_line(std::string_view& text, std::string_view skipped) {
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (!trim(line).empty() && skipped.find(trim(line).front()) == kNowhere) return line;
  }
  return text;
}

bool are_counts(const Words& words, std::size_t first, std::size_t count) {
  return words.size() == first + count &&
         std::all_of(words.begin() + first, words.end(), [](auto word) {
           return !word.empty() && std::ranges::all_of(word, is_digit);
         });
}

std::uint64_t count_in(const Content& content, std::string_view line, std::string_view word) {
  const std::optional<std::uint64_t> count = parse_count(word);
  if (!count || *count > INT64_MAX)
    content.refuse(line, quoted_excerpt(word) + " is too large a size: the limit is 2^63 - 1");
  return *count;
}

// Takes the banner, which some sites write with one '%' or below a comment, off `text`.
std::optional<std::string_view> take_banner(std::string_view& text) {
  while (!text.empty()) {
    const std::string_view line = trim(take_filled_line(text, ""));
    const std::string_view name = line.substr(std::min(line.find_first_not_of("% "), line.size()));
    if (lower_case(name.substr(0, 12)) == "matrixmarket") return name;
    if (!line.starts_with('%')) break;
  }
  return std::nullopt;
}

}  // namespace

// If the banner is missing, the line of sizes would pass for an edge.
bool is_matrix_market(const Content& content) {
  std::string_view text = content.bytes();
  if (take_banner(text)) return true;
  text = content.bytes();
  const Words sizes = first_words(take_filled_line(text, "%"), 4);
  return lower_case(without_compression_suffix(content.name())).ends_with(".mtx") &&
         are_counts(sizes, 0, 3) && sizes[0] == sizes[1];
}

EntryForm read_matrix_market_header(const Content& content) {
  std::string_view text = content.bytes();
  const std::optional<std::string_view> line = take_banner(text);
  const std::string banner = lower_case(line.value_or("").substr(0, 200));
  const Words words = first_words(banner, 5);
  if (words.size() < 5 || words[0] != "matrixmarket") {
    content.refuse(
        line.value_or(content.bytes()),
        "a Matrix Market file starts like '%%MatrixMarket matrix coordinate real general'");
  }
  const auto require = [&](std::size_t word, std::initializer_list<std::string_view> known,
                           const char* wanted) {
    if (is_among(words[word], known)) return;
    content.refuse(*line, fmt::format("the file says {}, and only {} is read",
                                      quoted_excerpt(words[word]), wanted));
  };
  require(1, {"matrix"}, "a matrix");
  require(2, {"coordinate"}, "the coordinate form, a list of entries rather than a dense array,");
  require(3, {"real", "double", "integer", "unsigned-integer", "pattern"},
          "a real, integer or pattern matrix");
  require(4, {"general", "symmetric", "skew-symmetric"},
          "a general, symmetric or skew-symmetric matrix");

  EntryForm form{.description = fmt::format("a {} {} Matrix Market file", words[4], words[3]),
                 .size_line = take_filled_line(text, "%"),
                 .body = text,
                 .skipped = "%",
                 .values = words[3] == "pattern" ? 0U : 1U};
  const Words sizes = first_words(form.size_line, 4);
  if (!are_counts(sizes, 0, 3))
    content.refuse(form.size_line, "the numbers of rows, columns and entries are missing");
  form.rows = count_in(content, form.size_line, sizes[0]);
  form.columns = count_in(content, form.size_line, sizes[1]);
  form.entries = count_in(content, form.size_line, sizes[2]);
  if (words[4] == "general") return form;
  if (form.rows != form.columns)
    content.refuse(form.size_line, "a symmetric or skew-symmetric matrix must be square");
  form.symmetry = words[4] == "symmetric" ? EntryForm::kSymmetric : EntryForm::kSkew;
  return form;
}

// If the problem line is missing, every edge would lead from a vertex "a".
bool is_dimacs(const Content& content) {
  constexpr int kTellingArcs = 3;
  std::string_view text = content.bytes();
  const auto take_words = [&] { return first_words(take_filled_line(text, "c%#"), 6); };
  Words words = take_words();
  if (words.size() >= 4 && words[0] == "p") return are_counts(words, 2, 2) || words[1] == "aux";
  for (int arc = 0; arc < kTellingArcs && (arc == 0 || !words.empty());
       ++arc, words = take_words()) {
    const bool is_arc = are_counts(words, 1, 3) && words[0] == "a";
    if (!is_arc && !(are_counts(words, 1, 2) && words[0] == "e")) return false;
  }
  return content.options().columns.empty();
}

EntryForm read_dimacs_header(const Content& content) {
  std::string_view text = content.bytes();
  EntryForm form{.size_line = take_filled_line(text, "c%#"), .body = text, .skipped = "c%#ndvx"};
  const Words words = first_words(form.size_line, 5);
  const std::string kind = words.size() > 1 ? lower_case(words[1]) : "";
  const bool arcs = is_among(kind, {"sp", "max", "min", "asn"});
  const bool bare_edges = is_among(kind, {"tw", "td", "ds", "cep"});  // Of the PACE challenges.
  if (!are_counts(words, 2, 2) || words[0] != "p" ||
      !(arcs || bare_edges || is_among(kind, {"edge", "edges", "col", "clq", "mat"}))) {
    content.refuse(form.size_line,
                   "a DIMACS graph starts with a problem line like 'p sp VERTICES ARCS' or 'p edge "
                   "VERTICES EDGES'; for an edge list, use --format edges");
  }
  form.description = "a DIMACS '" + kind + "' file";
  form.rows = form.columns = count_in(content, form.size_line, words[2]);
  form.entries = count_in(content, form.size_line, words[3]);
  form.symmetry = arcs ? EntryForm::kGeneral : EntryForm::kSymmetric;
  if (bare_edges) return form;
  form.lead = arcs ? "a" : "ea";
  // Weights are optional. Those of a minimum-cost flow are its costs, after the two bounds.
  const bool has_values = first_words(take_filled_line(text, form.skipped), 4).size() > 3;
  if (has_values || form.entries == 0) form.values = kind == "min" ? 3 : 1;
  return form;
}

}  // namespace understudy::engine
