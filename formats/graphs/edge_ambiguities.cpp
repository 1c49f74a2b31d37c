// Refuses files that would parse as an edge list but then give the wrong graph.
#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <set>

#include "formats/graphs/edge_dialect.hpp"

namespace understudy::engine {
namespace {

using Ends = std::array<std::size_t, 2>;

std::set<std::string_view> values_in(const Head& head, std::size_t field) {
  std::set<std::string_view> values;
  for (const Row& row : head.rows) values.insert(row.cell(field));
  return values;
}

bool share_values(const Head& head, std::size_t one, std::size_t other) {
  const std::set<std::string_view> values = values_in(head, one);
  return head.count([&](const Row& row) { return values.contains(row.cell(other)); }) != 0;
}

// Its first row and column may hold names, so it is checked from the bottom right corner.
bool is_dense_matrix(const Head& head) {
  const std::size_t width = head.dialect.width;
  const std::size_t size = std::min(head.rows.size(), width) - 1;
  if (width > 100 && !head.is_whole()) return width > head.rows.size() && head.holds_numbers(1);
  bool zero_diagonal = size >= 2 && std::max(head.rows.size(), width) <= size + 2;
  bool zeros_and_ones = zero_diagonal && width > 3;
  for (std::size_t cell = 0; cell < size * size && (zero_diagonal || zeros_and_ones); ++cell) {
    const Row& row = head.rows.rbegin()[cell / size];
    const double value = parse_number(row.cell(width - 1 - cell % size)).value_or(NAN);
    zero_diagonal = zero_diagonal && (cell / size == cell % size ? value == 0 : !std::isnan(value));
    zeros_and_ones = zeros_and_ones && (value == 0 || value == 1);
  }
  return zero_diagonal || zeros_and_ones;
}

// Such lists have one line for each vertex, and ids after the second field.
bool is_adjacency_list(const Head& head, bool weighted) {
  std::set<std::string_view> ids = values_in(head, 0);
  const bool line_each = ids.size() == head.rows.size();
  ids.merge(values_in(head, 1));
  const bool numeric = head.holds_numbers(0) && head.holds_numbers(1);
  std::set<std::size_t> widths;
  bool some_ids = false;
  bool all_ids = head.dialect.width > 3 && head.rows.size() > 3;
  for (const Row& row : head.rows) {
    for (std::size_t field = 2; field < row.width(); ++field) {
      if (numeric && !parse_id(row.cell(field))) return false;
      some_ids = some_ids || numeric || (head.dialect.width > 2 && ids.contains(row.cell(field)));
      all_ids = all_ids && (ids.contains(row.cell(field)) || (numeric && row.width() > 5));
    }
    if (row.width() > 1) widths.insert(row.width());
  }
  return some_ids &&
         (widths.size() > 2 || (line_each && !weighted && (widths.size() > 1 || all_ids)));
}

// As in "1<TAB>2,3,4", where one field holds all the neighbours.
bool has_lists_as_targets(const Head& head, Ends ends) {
  const std::set<std::string_view> sources = values_in(head, ends[0]);
  const auto is_id = [&](std::string_view text) {
    return sources.contains(text) || parse_id(text);
  };
  const auto has_list = [&](const Row& row) {
    std::string list(row.cell(ends[1]));
    if (groups_thousands(list, ',') || (head.dialect.syntax.delimiter == ';' && is_number(list)))
      return false;
    std::ranges::replace_if(
        list, [](char mark) { return std::strchr(",;[]{}'", mark) != nullptr; }, ' ');
    const std::vector<std::string_view> ids = first_words(list, 10);
    return ids.size() > 1 && std::ranges::all_of(ids, is_id);
  };
  return sources.size() == head.rows.size() && head.count(has_list) != 0;
}

// A relation is text that is never a source, and has fewer values than the ids after it.
bool has_relation_between(const Head& head, Ends ends) {
  const Row& last = head.rows.back();
  const auto is_text = [&](std::size_t at) {
    return !head.mostly(
        [&](const Row& row) { return row.cell(at).find_first_of("0123456789-.{") == 0; });
  };
  const std::size_t third = ends[1] + 1;
  if (third >= last.width() || last.cell(ends[1]).empty()) return false;
  if (last.cell(ends[1]).find_first_not_of("-=<>") == kNowhere &&
      !share_values(head, ends[0], ends[1]))
    return true;
  return is_text(ends[1]) && is_text(third) == is_text(ends[0]) &&
         !share_values(head, ends[0], ends[1]) &&
         (values_in(head, ends[1]).size() < values_in(head, third).size() ||
          (is_text(third) && share_values(head, ends[0], third)));
}

// If only the head was seen, the two columns may still share a number further down.
bool has_two_kinds_of_number(const Head& head, Ends ends) {
  const std::vector<std::string>& header = head.dialect.header;
  return !header.empty() && name_two_kinds(header[ends[0]], header[ends[1]]) &&
         head.holds_numbers(ends[0]) && head.holds_numbers(ends[1]) &&
         (!head.is_whole() || share_values(head, ends[0], ends[1]));
}

bool has_stray_punctuation(const Row& row, std::size_t field) {
  const std::string_view id = row.cell(field);
  if (id.empty() || row.fields[field].escape != 0) return false;
  const bool opens = id.find_first_of("([{") != kNowhere;
  return id.ends_with(':') || id.ends_with(';') || opens != (id.find_first_of(")]}") != kNowhere);
}

// The shape that a value such as "u17", "0.5" or "ann@example.org" shares with the rest of its
// column, but not with the column's name. It is empty for a plain word.
std::string pattern_of(std::string_view cell) {
  if (is_number(cell) || stands_for_no_number(cell)) return "0";
  if (const std::size_t mark = cell.find_first_of("@/{"); mark != kNowhere) return {cell[mark]};
  std::string letters(cell);
  if (std::erase_if(letters, is_digit) == 0) return "";
  const bool hash =
      cell.size() >= 8 && lower_case(letters).find_first_not_of("abcdef-") == kNowhere;
  return hash ? std::to_string(cell.size()) : "0" + letters;
}

bool is_id_in(std::string_view rest, const Head& head, Ends ends, std::string_view id) {
  for (std::size_t at = 0; !id.empty() && (at = find_word(rest, id)) != kNowhere;) {
    rest.remove_prefix(rest.find_last_of("\r\n", at) + 1);
    for (const Row& row : first_rows(take_line(rest), head.dialect.syntax)) {
      const bool holds = row.cell(ends[0]) == id || row.cell(ends[1]) == id;
      if (holds && row.text != head.rows[0].text) return true;
    }
  }
  return false;
}

// Searches the whole file, in steps, so that an early match saves fetching the rest.
bool is_any_below_first_row(const Head& head, Ends ends,
                            std::initializer_list<std::string_view> ids) {
  std::string_view rest(head.rows[0].text.end(), head.dialect.body.end());
  for (std::size_t step = kSampleBytes; !rest.empty(); step *= 2) {
    const std::size_t offset = head.content.offset_of(rest);
    head.content.fetch_lines(offset, offset + step);
    const std::string_view lines = rest.substr(0, next_line_start(rest, step));
    const auto is_there = [&](std::string_view id) { return is_id_in(lines, head, ends, id); };
    if (std::ranges::any_of(ids, is_there)) return true;
    rest.remove_prefix(lines.size());
  }
  return false;
}

bool first_row_is_edge(const Head& head, Ends ends) {
  const Row& first = head.rows[0];
  const auto recurs = [&](auto... ids) { return is_any_below_first_row(head, ends, {ids...}); };
  const std::string_view source = first.cell(ends[0]);
  const std::string_view target = first.cell(ends[1]);
  const bool open_end = first.text.ends_with(head.dialect.syntax.delimiter);
  if (first.width() < std::min<std::size_t>(head.dialect.width, 3) && !open_end)
    return first.width() > 1 && first.numbers() == 0 && recurs(source, target);
  // pandas writes "0,1" above columns that have no names. That line is an edge if 0 recurs as an
  // id. It is one too if 1 or 2 recurs, and either the rows form a path or the file has no commas.
  if (source == "0" && target == "1" && first.cell(2) == (first.width() > 2 ? "2" : "")) {
    const auto is_step = [&](const Row& row) {
      return parse_count(row.cell(ends[0])).value_or(0) + 1 == parse_count(row.cell(ends[1]));
    };
    const bool plausible = head.dialect.syntax.delimiter != ',' || head.mostly(is_step);
    return head.rows.size() == 1 || (plausible ? recurs("0", "1", "2") : recurs("0"));
  }
  for (std::size_t field = 0; field < first.width(); ++field) {
    const std::string pattern = pattern_of(first.cell(field));
    const auto has_it = [&](const Row& row) {
      return pattern_of(row.cell(field)) == pattern &&
             (pattern.size() == 1 || row.cell(field).size() <= first.cell(field).size() + 1);
    };
    if (!pattern.empty() && head.count(has_it) > 1) return true;
  }
  return (head.rows.size() == 1 && first.numbers() != 0) || recurs(source, target);
}

}  // namespace

void refuse_ambiguous_edges(const Head& head, Ends ends, bool weighted) {
  const ReadOptions& options = head.content.options();
  if (head.rows.empty() || head.dialect.width < 2 || options.from_result) return;
  // In a cause, {0} and {1} are the columns of the ids, and {2} is the next.
  const auto refuse_if = [&](bool ambiguous, const std::string& cause) {
    if (!ambiguous) return;
    refuse_ambiguous(head.content, head.rows, ends,
                     fmt::format(fmt::runtime(cause), ends[0] + 1, ends[1] + 1, ends[1] + 2));
  };
  const bool first_is_edge = head.header_is_known() || first_row_is_edge(head, ends);
  refuse_if(!first_is_edge && head.rows.size() == 1,
            "the only line may be a header, or the error page of a failed download; use "
            "--no-header if it is an edge");
  if (options.columns.empty() && !find_named_ends(head.dialect.header)) {
    refuse_if(is_dense_matrix(head),
              "this is a dense matrix; save its entries as a list, or use --columns {0},{1} if "
              "each line is one edge");
    refuse_if((head.dialect.header.empty() && is_adjacency_list(head, weighted)) ||
                  has_lists_as_targets(head, ends),
              std::string("the lines look like lists of neighbours; use --format adjacency, or "
                          "--columns {0},{1} if each is one edge") +
                  (first_is_edge ? "" : ", or give --header if this one holds counts"));
    refuse_if(has_relation_between(head, ends),
              "column {1} may be a relation between the ids; use --columns {0},{2} if so, or "
              "--columns {0},{1}");
    refuse_if(!options.bipartite && has_two_kinds_of_number(head, ends),
              "the header names two kinds of vertex, whose numbers may overlap; use --bipartite to "
              "keep them apart, or --columns {0},{1} if they are one kind");
  }
  const bool punctuated = head.mostly([&](const Row& row) {
    return has_stray_punctuation(row, ends[0]) || has_stray_punctuation(row, ends[1]);
  });
  refuse_if(options.text_ids != true && punctuated,
            "the ids have brackets or other punctuation; use --format tuples for lines like (1,2), "
            "--format adjacency for lines like '1: 2 3', or --ids text to keep the punctuation");
  refuse_if(!first_is_edge,
            "nothing shows that this line is an edge; give --header if it holds names or counts, "
            "or --no-header");
}

// Detects "VERTICES EDGES" in either order, and "ROWS COLUMNS ENTRIES". The edge count may be half
// the number of lines, or, in a truncated file, more than that number and greater than any id.
void refuse_line_of_counts(const Content& content, const EdgeDialect& dialect,
                           std::uint64_t records) {
  const std::vector<Row>& rows = dialect.rows_without_header;
  if (rows.size() < 3) return;
  const Row& first = rows[0];
  if (first.width() != 2 && (first.width() != 3 || first.cell(0) != first.cell(1))) return;
  std::optional<std::int64_t> most_id;
  for (const Row& row : std::span(rows).subspan(1))
    most_id = std::max({most_id, parse_id(row.cell(0)), parse_id(row.cell(1))});
  const std::int64_t one = parse_id(first.cell(0)).value_or(-1);
  const std::int64_t other = parse_id(first.cell(first.width() - 1)).value_or(-1);
  const auto edges = static_cast<std::int64_t>(records) - 1;
  const bool counts_edges = other == edges || (edges % 2 == 0 && other == edges / 2) ||
                            (rows.size() > 10 && other > edges && other - 1 > one);
  if (most_id &&
      ((one >= most_id && counts_edges) || (rows.size() > 5 && other >= most_id && one == edges))) {
    refuse_ambiguous(content, rows, dialect.columns.ends,
                     "this line may count the vertices and the edges; give --header if so, or "
                     "--no-header if it is an edge");
  }
}

}  // namespace understudy::engine
