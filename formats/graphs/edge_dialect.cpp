#include "formats/graphs/edge_dialect.hpp"

#include <utility>

namespace understudy::engine {
namespace {

// The header must be within this many rows of the start.
constexpr std::size_t kMostTitles = 30;

bool starts_with_numbers(const Row& row) {
  return is_number(row.cell(0)) && is_number(row.cell(1));
}
bool is_word(std::string_view cell) { return !is_number(cell) && !stands_for_no_number(cell); }

class EdgeHead : Head {
 public:
  using Head::Head;

  EdgeDialect find(bool weighted) {
    EdgeDialect found;
    // Above numbers, "#nodes #edges" is a comment all the same.
    found.ids_look_like_comments = std::ranges::any_of(rows, [&](const Row& row) {
      return (row.cell(1).starts_with('#') || row.cell(1).starts_with('%')) &&
             row.cell(1).size() > 1 && !starts_with_spreadsheet_error(row.cell(1)) &&
             (row.may_be_comment || row.width() == 2) && !starts_with_numbers(rows.back());
    });
    if (!found.ids_look_like_comments) std::erase_if(rows, std::mem_fn(&Row::may_be_comment));
    find_width([](const Row& row) { return row.width() > 1; });
    for (std::size_t at = 0; at < dialect.width; ++at) numeric_.push_back(holds_numbers(at));
    if (content.options().header != false) read_preamble();

    // Rows beyond the head may be wider.
    const std::size_t widest = dialect.header.empty() ? kMostFields : dialect.width;
    found.columns = choose_columns(content, dialect.header, widest, weighted, header_line_);
    const std::vector<std::size_t>& further = found.columns.further;
    refuse_ambiguous_edges(*this, found.columns.ends, weighted || !further.empty());
    find_number_style([&](std::size_t field) {
      return (weighted && field == found.columns.weight) || std::ranges::count(further, field) != 0;
    });
    const std::size_t after_ids = std::ranges::max(found.columns.ends) + 1;
    found.text_follows_ids = after_ids < dialect.width && !holds_numbers(after_ids);
    found.second_header = find_second_header(found.columns.ends);
    if (!header_is_known()) found.rows_without_header = std::move(rows);
    static_cast<Dialect&>(found) = std::move(dialect);
    return found;
  }

 private:
  // Whether a later, different row has one of the ids of `row`, or an id that starts with `stem`.
  bool ids_recur(std::size_t row, std::array<std::size_t, 2> ends = {0, 1},
                 const std::string& stem = "") const {
    const auto matches = [&](std::string_view id) {
      return !id.empty() && (id == rows[row].cell(ends[0]) || id == rows[row].cell(ends[1]) ||
                             (!stem.empty() && lower_case(id).starts_with(stem)));
    };
    return std::ranges::any_of(std::span(rows).subspan(row + 1), [&](const Row& lower) {
      return lower.text != rows[row].text &&
             (matches(lower.cell(ends[0])) || matches(lower.cell(ends[1])));
    });
  }

  bool is_text_above_numbers(std::size_t row) const {
    bool above_numbers = false;
    for (std::size_t field = 0; field < dialect.width; ++field) {
      if (!numeric_[field] || rows[row].cell(field).empty()) continue;
      if (!is_word(rows[row].cell(field))) return false;
      above_numbers = true;
    }
    return above_numbers && !ids_recur(row);
  }

  bool names_the_columns(std::size_t row) const {
    const std::vector<std::string> names = values_of(rows[row].fields);
    for (const std::string& column : content.options().columns) {
      if (!parse_id(column)) return find_name(names, column).has_value();
    }
    const std::optional<NamedEnds> ends = find_named_ends(names);
    // pandas writes ",0,1" above its row numbers and two columns that have no names.
    if (!ends) return names.size() > 2 && names[0].empty() && names[1] == "0" && names[2] == "1";
    const bool recur = ids_recur(row, ends->fields, ends->stem);
    if (ends->stem.empty()) return rows[row].numbers() == 0 || !recur;
    return row + 1 < rows.size() && rows[row].numbers() == 0 && !recur;
  }

  bool looks_like_edge(const Row& row) const {
    bool fits = row.width() == dialect.width && !row.cell(0).empty();
    for (std::size_t at = 0; fits && at < row.width(); ++at)
      fits = !numeric_[at] || is_number(row.cell(at));
    return fits || starts_with_numbers(row);
  }

  // Text that is as wide as the rows is a title only if a gap separates it from the header.
  std::optional<std::size_t> find_named_header(std::size_t first_edge) const {
    for (std::size_t row = 0; row < std::min(rows.size(), kMostTitles); ++row) {
      if (!names_the_columns(row)) {
        if (starts_with_numbers(rows[row])) break;
        continue;
      }
      if (row <= first_edge || content.options().header == true ||
          (has_gap(first_edge, row) && !ids_recur(first_edge))) {
        return row;
      }
      content.refuse(rows[row].text,
                     "this line looks like a header, but those above it look like edges; give "
                     "--header if they are titles, or --no-header");
    }
    return std::nullopt;
  }

  // The first row of several fields, unless it is an edge below a count or a title.
  std::size_t find_header_by_place() const {
    std::size_t row = 0;
    while (row + 1 < std::min(rows.size(), kMostTitles) && rows[row].width() < 2) ++row;
    const bool below_count =
        row > 0 && parse_id(rows[row - 1].cell(0)) && is_number(rows[row].cell(0));
    return below_count || (row > 0 && ids_recur(row)) ? row - 1 : row;
  }

  void read_preamble() {
    if (rows.empty()) return;
    const std::size_t most = std::min(rows.size(), kMostTitles);
    std::size_t first_edge = 0;
    while (first_edge < most && !looks_like_edge(rows[first_edge])) ++first_edge;
    std::optional<std::size_t> header = find_named_header(first_edge);
    if (!header && first_edge < most)
      header = find_header(first_edge, [&](std::size_t row) { return is_text_above_numbers(row); });
    if (!header && content.options().header == true) header = find_header_by_place();
    if (header) {
      header_line_ = content.offset_of(rows[*header].text);
      return take_header(*header);
    }
    std::size_t titles = 0;
    while (titles < first_edge && dialect.width > 1 && numeric_[0] && numeric_[1] &&
           is_word(rows[titles].cell(0)) && is_word(rows[titles].cell(1)) && !ids_recur(titles)) {
      ++titles;
    }
    start_at(titles);
    if (!rows.empty()) read_header_in_comment();
  }

  // SNAP and numpy.savetxt write the names in a comment above the first row.
  void read_header_in_comment() {
    std::string_view last(dialect.body.begin(), rows[0].text.begin());
    last = last.substr(0, last.find_last_not_of(" \t\r\n") + 1);
    last.remove_prefix(last.find_last_of("\r\n") + 1);
    last.remove_prefix(std::min(last.find_first_not_of("#% \t"), last.size()));
    for (const char delimiter : {dialect.syntax.delimiter, kWhitespace}) {
      const std::vector<Row> lines = first_rows(last, {delimiter});
      if (lines.empty() || lines[0].width() != dialect.width) continue;
      if (!find_named_ends(values_of(lines[0].fields))) continue;
      dialect.header = values_of(lines[0].fields);
      header_line_ = content.offset_of(last);
      dialect.body = {rows[0].text.begin(), dialect.body.end()};
    }
  }

  // In a small file, the id statistics could not tell such a line from an edge between words.
  const char* find_second_header(std::array<std::size_t, 2> ends) const {
    if (content.options().text_ids == true || content.options().header == false) return nullptr;
    if (!holds_numbers(ends[0]) || !holds_numbers(ends[1])) return nullptr;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row].numbers() != 0 || dialect.is_header_of_part(rows[row].text)) continue;
      const bool under_header = row == 0 && header_line_ && !ids_recur(row, ends);
      if (under_header || find_named_ends(values_of(rows[row].fields)))
        return rows[row].text.data();
    }
    return nullptr;
  }

  std::vector<bool> numeric_;  ///< For each field.
  std::optional<std::size_t> header_line_;
};

}  // namespace

EdgeDialect find_edge_dialect(const Content& content, bool weighted) {
  return EdgeHead(content).find(weighted);
}

}  // namespace understudy::engine
