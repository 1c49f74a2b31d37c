// Tries each delimiter on the first lines. Whitespace is the last resort, since any text has it.
#include <fmt/core.h>

#include <map>
#include <tuple>

#include "formats/graphs/edge_column_names.hpp"
#include "formats/text/dialect.hpp"

namespace understudy::engine {
namespace {

// In "1,\t2" the tab is padding.
bool is_split(const Row& row, char delimiter) {
  if (row.width() < 2) return !row.is_whole;
  return delimiter != '\t' || (row.text.find('\t') != kNowhere && !row.cell(0).ends_with(',') &&
                               !row.cell(0).ends_with(';'));
}

// What a delimiter makes of the first rows.
struct Trial {
  Trial(std::string_view text, Syntax syntax, char mark) : delimiter(syntax.delimiter = mark) {
    std::vector<Row> lines = first_rows(text, syntax);
    const bool only_comments = std::ranges::all_of(lines, &Row::may_be_comment);
    std::erase_if(lines, [&](const Row& row) {
      return row.text.find_first_not_of(" \t,;|\"") == kNowhere ||
             (row.may_be_comment && !only_comments);
    });
    std::map<std::size_t, std::size_t> widths;
    std::size_t below_titles = 0;
    for (std::size_t index = 0; index < lines.size(); ++index) {
      if (!is_split(lines[index], mark)) continue;
      const Row& row = rows.emplace_back(std::move(lines[index]));
      names_ends = names_ends || (rows.size() <= 5 && row.width() <= 1000 &&
                                  find_named_ends(values_of(row.fields)));
      below_titles += index >= lines.size() / 2 ? 1 : 0;
      alike = std::max(alike, ++widths[row.width()]);
      for (const Field& field : row.fields)
        digits += is_number(field.bare()) ? field.text.size() : 0;
    }
    const std::size_t lower_half = lines.size() - lines.size() / 2;
    splits_most = 2 * rows.size() > lines.size() || 2 * below_titles > lower_half;
    tabs_throughout = mark == '\t' && below_titles == lower_half;
  }

  auto score() const {
    return std::tuple(names_ends, tabs_throughout, alike, delimiter == '\t', digits);
  }
  bool mostly(const std::function<bool(const Row&)>& holds) const {
    return 2 * std::ranges::count_if(rows, holds) > std::ssize(rows);
  }

  char delimiter;
  std::vector<Row> rows;  ///< Those that it splits.
  bool splits_most = false;
  bool names_ends = false;       ///< Whether one of the first is a header like "from,to".
  bool tabs_throughout = false;  ///< Text holds tabs far less often than other delimiters.
  std::size_t alike = 0;         ///< The rows of the commonest width.
  std::size_t digits = 0;        ///< The bytes of the fields that are numbers.
};

// In "1 2 0,5" the comma is a decimal mark, in "1 2\t5" the tab is just more whitespace, and
// NetworkX writes "a b {'weight': 1, 'kind': 2}".
bool whitespace_separates_fields(const Row& row, char delimiter) {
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
bool has_only_two_words(const Row& row) {
  const auto has_space = [](const Field& field) { return field.text.find(' ') != kNowhere; };
  return first_words(row.text, 3).size() <= 2 && std::ranges::none_of(row.fields, has_space);
}

// As in "ann bob 1,5", which is also a vertex "ann bob 1" and a vertex "5".
bool ends_in_decimal_comma(const Row& row) {
  const std::vector<std::string_view> words = first_words(row.text, 4);
  return row.width() == 2 && words.size() == 3 && words[2].find(',') != kNowhere &&
         is_number(words[2]);
}

}  // namespace

char find_delimiter(const Content& content, std::string_view text, const Syntax& syntax) {
  std::vector<Trial> trials;
  for (const char mark : {'\t', ';', '|', ','}) trials.emplace_back(text, syntax, mark);
  std::pair<std::size_t, char> commonest{0, ','};
  for (const Trial& trial : trials) {
    if (!trial.rows.empty()) commonest = std::max(commonest, {trial.rows.size(), trial.delimiter});
  }
  std::erase_if(trials, [](const Trial& trial) { return !trial.splits_most && !trial.names_ends; });
  if (trials.empty()) {
    // A table of one column may have a header with whitespace in it.
    const Trial spaces(text, syntax, kWhitespace);
    const bool has_more = spaces.rows.size() > commonest.first && spaces.digits != 0;
    return spaces.splits_most || has_more ? kWhitespace : commonest.second;
  }
  std::ranges::stable_sort(trials, std::greater(), &Trial::score);
  const Trial& best = trials[0];
  const char mark = best.delimiter;
  if (best.mostly([&](const Row& row) { return whitespace_separates_fields(row, mark); }))
    return kWhitespace;
  if (mark == '\t' && std::ranges::all_of(best.rows, has_only_two_words) &&
      std::ranges::max(best.rows, {}, &Row::width).width() > 2) {
    return kWhitespace;
  }
  const bool tied =
      trials.size() > 1 && trials[1].score() == best.score() &&
      !trials[1].mostly([](const Row& row) { return row.text.find(", ") != kNowhere; });
  if (!tied && (mark != ',' || !best.mostly(ends_in_decimal_comma))) return mark;
  content.refuse(best.rows.back().text,
                 fmt::format("both '{}' and '{}' could separate the fields; set --delimiter", mark,
                             tied ? trials[1].delimiter : kWhitespace));
}

}  // namespace understudy::engine
