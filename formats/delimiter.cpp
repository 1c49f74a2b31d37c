// Each mark is tried on the first lines. Blanks are the last resort, since any text has them.
#include <fmt/core.h>

#include <map>
#include <tuple>

#include "formats/dialect.hpp"
#include "formats/edge_names.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kRowsWithNames = 5;

bool has_names_of_ends(const Row& row) {
  constexpr std::size_t kWidestHeader = 1000;
  return row.width() <= kWidestHeader && find_named_ends(values_of(row.fields));
}

// What a delimiter makes of the first rows.
struct Trial {
  Trial(std::string_view text, const Syntax& syntax)
      : delimiter(syntax.delimiter), rows(first_rows(text, syntax)) {
    const auto is_mere_marks = [](const Row& row) {
      return row.text.find_first_not_of(" \t,;|\"") == kNowhere;
    };
    std::erase_if(rows, is_mere_marks);
    if (!std::ranges::all_of(rows, &Row::may_be_comment))
      std::erase_if(rows, std::mem_fn(&Row::may_be_comment));
    std::map<std::size_t, std::size_t> widths;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      if (!splits(rows[index])) continue;
      names_ends = names_ends || (split < kRowsWithNames && has_names_of_ends(rows[index]));
      ++split;
      split_below_titles += index >= rows.size() / 2 ? 1 : 0;
      alike = std::max(alike, ++widths[rows[index].width()]);
      for (const Field& field : rows[index].fields) {
        digits += is_number(field.bare()) ? field.text.size() : 0;
      }
    }
  }

  // In "1,\t2" the tab is padding.
  bool splits(const Row& row) const {
    if (row.width() < 2) return !row.is_whole;
    if (delimiter != '\t') return true;
    return row.text.find('\t') != kNowhere && !row.cell(0).ends_with(',') &&
           !row.cell(0).ends_with(';');
  }

  bool splits_most() const {
    return 2 * split > rows.size() || 2 * split_below_titles > rows.size() - rows.size() / 2;
  }
  // Text is far less likely to hold a tab in every line than any other mark.
  auto merit() const {
    const bool tabs_throughout =
        delimiter == '\t' && split_below_titles == rows.size() - rows.size() / 2;
    return std::tuple(names_ends, tabs_throughout, alike, delimiter == '\t', digits);
  }

  template <class Holds>
  bool mostly(const Holds& holds) const {
    const auto split_and_holds = [&](const Row& row) { return splits(row) && holds(row); };
    return 2 * static_cast<std::size_t>(std::ranges::count_if(rows, split_and_holds)) > split;
  }

  char delimiter;
  std::vector<Row> rows;
  bool names_ends = false;             ///< Whether one of the first is a header like "from,to".
  std::size_t split = 0;               ///< Rows with several fields.
  std::size_t split_below_titles = 0;  ///< Those in the lower half.
  std::size_t alike = 0;               ///< Those of the commonest width.
  std::size_t digits = 0;              ///< The bytes of the fields that are numbers.
};

// In "1 2 0,5" the comma is a decimal mark, in "1 2\t5" the tab is one blank among others, and
// NetworkX writes "a b {'weight': 1, 'kind': 2}".
bool blanks_part_the_row(const Row& row, char delimiter) {
  const std::vector<std::string_view> words = first_words(row.text, 3);
  if (words.size() == 3 && words[2].starts_with("{'") && row.cell(0).find('{') != kNowhere)
    return true;
  const auto is_lone_number = [](auto word) { return is_number(word) && !word.ends_with(','); };
  if (words.size() < 2 || !is_lone_number(words[0]) || !is_lone_number(words[1])) return false;
  const auto holds_several = [&](std::string_view cell) {
    return cell.find(' ') != kNowhere && (delimiter == ',' || !groups_thousands(cell, ' '));
  };
  return holds_several(row.cell(0)) ||
         (holds_several(row.cell(1)) &&
          std::ranges::all_of(first_words(row.cell(1), 3), is_number));
}

// In "1\t\t2" the tabs align two columns, but beside "1\t2\t5" it has an empty cell.
bool tabs_align_columns(const Trial& trial) {
  bool gaps = false;
  for (const Row& row : trial.rows) {
    const auto filled =
        std::ranges::count_if(row.fields, [](const Field& f) { return !f.text.empty(); });
    const auto has_space = [](const Field& field) { return field.text.find(' ') != kNowhere; };
    if (filled > 2 || std::ranges::any_of(row.fields, has_space)) return false;
    gaps = gaps || (filled == 2 && row.width() > 2);
  }
  return gaps;
}

// As in "ann bob 1,5", which is also a vertex "ann bob 1" and a vertex "5".
bool ends_in_decimal_comma(const Row& row) {
  const std::vector<std::string_view> words = first_words(row.text, 4);
  return row.width() == 2 && words.size() == 3 && words[2].find(',') != kNowhere &&
         is_number(words[2]);
}

[[noreturn]] void refuse_tie(const Content& content, const Trial& trial, char other) {
  content.refuse(trial.rows.back().text,
                 fmt::format("both '{}' and '{}' could part the fields; give one as --delimiter",
                             trial.delimiter, other));
}

}  // namespace

char find_delimiter(const Content& content, std::string_view text, Syntax syntax) {
  std::optional<Trial> best;
  std::optional<char> tied;
  std::pair<std::size_t, char> commonest{0, ','};
  for (const char mark : {'\t', ';', '|', ','}) {
    syntax.delimiter = mark;
    Trial trial(text, syntax);
    commonest = std::max(commonest, {trial.split, trial.split != 0 ? mark : ','});
    if (!trial.splits_most() && !trial.names_ends) continue;
    if (!best || trial.merit() > best->merit()) {
      best = std::move(trial);
      tied.reset();
    } else if (trial.merit() == best->merit() &&
               !trial.mostly([](const Row& row) { return row.text.find(", ") != kNowhere; })) {
      tied = mark;
    }
  }
  if (best) {
    const char mark = best->delimiter;
    if (best->mostly([&](const Row& row) { return blanks_part_the_row(row, mark); }))
      return kBlanks;
    if (mark == '\t' && tabs_align_columns(*best)) return kBlanks;
    if (mark == ',' && best->mostly(ends_in_decimal_comma)) tied = kBlanks;
    if (tied) refuse_tie(content, *best, *tied);
    return mark;
  }
  // A table of one column may have a header with blanks in it.
  syntax.delimiter = kBlanks;
  const Trial blanks(text, syntax);
  const bool blanks_win =
      blanks.splits_most() || (blanks.split > commonest.first && blanks.digits != 0);
  return blanks_win ? kBlanks : commonest.second;
}

}  // namespace understudy::engine
