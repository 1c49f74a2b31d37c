#include "formats/edge_dialect.hpp"

#include <set>
#include <utility>

namespace understudy::engine {
namespace {

// A header is looked for among so many rows.
constexpr std::size_t kMostTitles = 30;

bool is_plain_number(std::string_view cell) { return parse_id(cell).has_value(); }

class EdgeHead {
 public:
  explicit EdgeHead(const Content& content)
      : content_(content), head_(content), rows_(head_.rows) {}

  EdgeDialect find(bool weighted) {
    EdgeDialect found;
    found.ids_look_like_comments = std::ranges::any_of(rows_, [](const Row& row) {
      return (row.cell(1).starts_with('#') || row.cell(1).starts_with('%')) &&
             row.cell(1).size() > 1 && !starts_with_spreadsheet_error(row.cell(1)) &&
             (row.may_be_comment || row.width() == 2);
    });
    // Above numbers, "#nodes #edges" is a comment all the same.
    if (!rows_.empty() && is_number(rows_.back().cell(0)) && is_number(rows_.back().cell(1)))
      found.ids_look_like_comments = false;
    if (!found.ids_look_like_comments) std::erase_if(rows_, std::mem_fn(&Row::may_be_comment));
    head_.find_width([](const Row& row) { return row.width() > 1; });
    for (std::size_t field = 0; field < width(); ++field) numeric_.push_back(holds_numbers(field));
    if (options().header != false) read_preamble();
    if (options().columns.empty()) refuse_other_shapes();

    // Rows beyond the head may be wider.
    const std::size_t widest = head_.dialect.header.empty() ? kMostFields : width();
    found.columns = choose_columns(content_, head_.dialect.header, widest, weighted, header_line_);
    head_.find_number_style(
        [&](std::size_t field) { return weighted && field == found.columns.weight; });
    const std::size_t after_ids = std::ranges::max(found.columns.ends) + 1;
    found.text_follows_ids = after_ids < width() && !holds_numbers(after_ids);
    found.second_header = find_second_header(found.columns);
    found.doubts = doubts_;
    static_cast<Dialect&>(found) = std::move(head_.dialect);
    return found;
  }

 private:
  const ReadOptions& options() const { return content_.options(); }
  std::size_t width() const { return head_.dialect.width; }

  // Going by the lower half of the rows, where there are no titles.
  bool holds_numbers(std::size_t field) const {
    const auto lower = std::span(rows_).subspan(rows_.size() / 2);
    const auto count =
        std::ranges::count_if(lower, [&](const Row& row) { return is_number(row.cell(field)); });
    return count > 0 && 2 * count >= std::ssize(lower);
  }
  bool has_numeric_ids() const { return width() > 1 && numeric_[0] && numeric_[1]; }

  // Whether `matches` an id in any row below that is no copy of the row.
  template <class Matches>
  bool occurs_below(std::size_t row, std::array<std::size_t, 2> ends,
                    const Matches& matches) const {
    return std::ranges::any_of(std::span(rows_).subspan(row + 1), [&](const Row& lower) {
      return lower.text != rows_[row].text &&
             (matches(lower.cell(ends[0])) || matches(lower.cell(ends[1])));
    });
  }

  bool ids_recur(std::size_t row, std::array<std::size_t, 2> ends = {0, 1}) const {
    return occurs_below(row, ends, [&](std::string_view id) {
      return !id.empty() && (id == rows_[row].cell(ends[0]) || id == rows_[row].cell(ends[1]));
    });
  }

  bool is_text_above_numbers(std::size_t row) const {
    const Row& upper = rows_[row];
    bool above_numbers = false;
    for (std::size_t field = 0; field < std::min(upper.width(), width()); ++field) {
      if (!numeric_[field] || upper.cell(field).empty()) continue;
      if (is_number(upper.cell(field)) || stands_for_no_number(upper.cell(field))) return false;
      above_numbers = true;
    }
    return above_numbers && !ids_recur(row);
  }

  // pandas writes "0,1" or ",0,1" above columns that have no names. Only the latter is no edge.
  bool counts_columns(std::size_t row) const {
    return rows_[row].cell(0).empty() && rows_[row].cell(1) == "0" && rows_[row].cell(2) == "1" &&
           row + 1 < rows_.size() && rows_[row + 1].cell(0) == "0";
  }

  bool names_the_columns(std::size_t row) const {
    const std::vector<std::string> names = values_of(rows_[row].fields);
    for (const std::string& column : options().columns) {
      if (!parse_id(column)) return find_name(names, column).has_value();
    }
    const std::optional<NamedEnds> ends = find_named_ends(names);
    if (!ends) return counts_columns(row);
    if (ends->stem.empty()) return rows_[row].numbers() == 0 || !ids_recur(row, ends->fields);
    const auto has_stem = [&](std::string_view id) {
      return lower_case(id).starts_with(ends->stem);
    };
    return row + 1 < rows_.size() && rows_[row].numbers() == 0 && !ids_recur(row, ends->fields) &&
           !occurs_below(row, ends->fields, has_stem);
  }

  bool looks_like_edge(std::size_t row) const {
    const Row& cells = rows_[row];
    if (is_number(cells.cell(0)) && is_number(cells.cell(1))) return true;
    if (cells.width() != width() || cells.cell(0).empty()) return false;
    for (std::size_t field = 0; field < width(); ++field) {
      if (numeric_[field] && !is_number(cells.cell(field))) return false;
    }
    return true;
  }

  // Text that is as wide as the rows is a title only if a gap parts it from the header.
  std::optional<std::size_t> find_named_header() const {
    std::optional<std::size_t> edge_above;
    for (std::size_t row = 0; row < std::min(rows_.size(), kMostTitles); ++row) {
      if (row > 0 && head_.has_gap(row - 1, row) && edge_above && !ids_recur(*edge_above))
        edge_above.reset();
      if (names_the_columns(row)) {
        if (!edge_above || options().header == true) return row;
        content_.refuse(rows_[row].text,
                        "this line looks like a header, but those above it look like edges; give "
                        "--header if they are titles, or --no-header");
      }
      if (is_number(rows_[row].cell(0)) && is_number(rows_[row].cell(1))) break;
      if (looks_like_edge(row)) edge_above = row;
    }
    return std::nullopt;
  }

  // As for a table: the first line of text that fits, unless it gives way to another.
  std::optional<std::size_t> find_text_above_numbers(std::size_t first_edge) const {
    std::optional<std::size_t> header;
    for (std::size_t row = 0; row < first_edge; ++row) {
      if (!head_.fits_as_header(row, first_edge) || !is_text_above_numbers(row)) continue;
      if (!header || head_.gives_way(*header, row)) header = row;
    }
    return header;
  }

  // The first row of several fields, unless it is an edge below a count on a line of its own.
  std::optional<std::size_t> find_header_by_place() const {
    for (std::size_t row = 0; row < std::min(rows_.size(), kMostTitles); ++row) {
      if (rows_[row].width() < 2) continue;
      const bool below_count =
          row > 0 && is_plain_number(rows_[row - 1].cell(0)) && is_number(rows_[row].cell(0));
      return below_count ? row - 1 : row;
    }
    return std::nullopt;
  }

  // Of "VERTICES EDGES", or of "ROWS COLUMNS ENTRIES" for a square matrix.
  std::optional<std::uint64_t> edges_counted_by(std::size_t row) const {
    const Row& counts = rows_[row];
    const bool square = counts.width() == 3 && counts.cell(0) == counts.cell(1);
    const std::optional<std::int64_t> vertices = parse_id(counts.cell(0));
    if (!vertices || (counts.width() != 2 && !square) ||
        occurs_below(row, {0, 1}, [&](std::string_view id) { return parse_id(id) > vertices; })) {
      return std::nullopt;
    }
    return parse_count(counts.cell(counts.width() - 1));
  }

  HeaderDoubts find_doubts() const {
    const std::optional<std::size_t> row = find_header_by_place();
    if (!row) return {};
    return {.short_first_row = rows_[0].width() < width() ? rows_[0].text.data() : nullptr,
            .line = rows_[*row].text,
            .is_text = rows_[*row].numbers() == 0,
            .edges_below = edges_counted_by(*row)};
  }

  void read_preamble() {
    const std::size_t most = std::min(rows_.size(), kMostTitles);
    std::size_t first_edge = 0;
    while (first_edge < most && !looks_like_edge(first_edge)) ++first_edge;
    std::optional<std::size_t> header = find_named_header();
    if (!header && first_edge < most) header = find_text_above_numbers(first_edge);
    if (!header && options().header == true) header = find_header_by_place();
    if (header) {
      header_line_ = content_.offset_of(rows_[*header].text);
      return head_.take_header(*header);
    }
    std::size_t titles = 0;
    while (has_numeric_ids() && titles < first_edge && is_title(titles)) ++titles;
    head_.start_at(titles);
    read_header_in_comment();
    if (titles == 0 && head_.dialect.header.empty()) doubts_ = find_doubts();
  }

  bool is_title(std::size_t row) const {
    const auto is_word = [](std::string_view cell) {
      return !is_number(cell) && !stands_for_no_number(cell);
    };
    return is_word(rows_[row].cell(0)) && is_word(rows_[row].cell(1)) && !ids_recur(row);
  }

  // SNAP and numpy.savetxt write the names in a comment above the first row.
  void read_header_in_comment() {
    if (rows_.empty()) return;
    std::string_view last;
    for (std::string_view above(head_.dialect.body.begin(), rows_[0].text.begin());
         !above.empty();) {
      if (const std::string_view line = trim(take_line(above)); !line.empty()) last = line;
    }
    const std::string_view text =
        trim(last.substr(std::min(last.find_first_not_of("#%"), last.size())));
    for (const char delimiter : {head_.dialect.syntax.delimiter, kBlanks}) {
      const std::vector<Row> lines = first_rows(text, {delimiter});
      if (lines.empty() || lines[0].width() != width()) continue;
      std::vector<std::string> names = values_of(lines[0].fields);
      if (!find_named_ends(names)) continue;
      head_.dialect.header = std::move(names);
      header_line_ = content_.offset_of(last);
      head_.dialect.body = {rows_[0].text.begin(), head_.dialect.body.end()};
      return;
    }
  }

  // The counts of a small file could not tell these lines from edges between words.
  const char* find_second_header(const EdgeColumns& columns) const {
    if (rows_.size() < 2 || options().text_ids == true || options().header == false) return nullptr;
    if (!holds_numbers(columns.ends[0]) || !holds_numbers(columns.ends[1])) return nullptr;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (rows_[row].numbers() != 0 || head_.dialect.is_header_of_part(rows_[row].text)) continue;
      const bool under_header = row == 0 && header_line_ && !ids_recur(row, columns.ends);
      if (under_header || find_named_ends(values_of(rows_[row].fields)))
        return rows_[row].text.data();
    }
    return nullptr;
  }

  bool is_adjacency_matrix() const {
    const std::size_t labels =
        !head_.dialect.header.empty() && head_.dialect.header[0].empty() ? 1 : 0;
    if (width() < 3 + labels || rows_.size() + labels != width()) return false;
    bool zero_diagonal = true;
    bool zeros_and_ones = width() > 3;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      zero_diagonal = zero_diagonal && parse_number(rows_[row].cell(row + labels)) == 0;
      for (std::size_t field = labels; field < width(); ++field) {
        const double value = parse_number(rows_[row].cell(field)).value_or(-1);
        zeros_and_ones = zeros_and_ones && (value == 0 || value == 1);
      }
    }
    return zero_diagonal || zeros_and_ones;
  }

  void refuse_other_shapes() const {
    const std::string settle = "; if each line is one edge, say so with --columns 1,2";
    std::set<std::size_t> widths;
    for (const Row& row : rows_) {
      if (std::ranges::all_of(row.fields, is_plain_number, &Field::text))
        widths.insert(row.width());
    }
    if (options().bad_records) widths.erase(1);
    if (widths.size() > 2 && head_.dialect.header.empty()) {
      content_.refuse(
          "the lines differ in length like lists of neighbours, which are read only as "
          "METIS files" +
          settle);
    }
    if (is_adjacency_matrix())
      content_.refuse("this is a dense matrix, and no list of edges" + settle);
    if (!rows_.empty() && is_among(rows_.back().cell(1), {"->", "--", "=>", "<->", "-"}) &&
        width() > 2) {
      content_.refuse(rows_.back().text, "an arrow stands between the ids; give --columns 1,3");
    }
  }

  const Content& content_;
  Head head_;
  std::vector<Row>& rows_;
  std::vector<bool> numeric_;  ///< For each field.
  std::optional<std::size_t> header_line_;
  HeaderDoubts doubts_;
};

}  // namespace

EdgeDialect find_edge_dialect(const Content& content, bool weighted) {
  return EdgeHead(content).find(weighted);
}

}  // namespace understudy::engine
