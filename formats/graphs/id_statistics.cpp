#include "formats/graphs/id_statistics.hpp"

#include "formats/text/cells.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

// The ids are numeric if at most 1% of them are words. The limit rises to an eighth if there are at
// most `few_words` words, or if some number is mangled.
bool is_numeric(const IdStatistics::Counts& ids, std::uint64_t few_words) {
  const std::uint64_t whole = ids.numbers + ids.codes + ids.floats;
  return whole != 0 && whole >= ids.words * (ids.mangled != 0 || ids.words <= few_words ? 7 : 100);
}

}  // namespace

IdKind kind_of_id(std::string_view cell) {
  constexpr std::size_t kLongestMissingMark = 9;
  const std::string_view digits =
      cell.substr(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
  if (digits.empty() || !is_digit(digits.front())) {
    // Most words are ruled out by their first letter.
    constexpr std::string_view kStarts = "Nn<?-.Ii\\#";
    const bool missing = cell.size() <= kLongestMissingMark &&
                         (digits.empty() || std::ranges::count(kStarts, digits.front()) != 0) &&
                         stands_for_no_number(cell);
    return missing ? IdKind::kNumberLike : IdKind::kWord;
  }
  if (!cell.starts_with('+') && std::ranges::all_of(digits, is_digit)) {
    return parse_id(cell) ? IdKind::kNumber : IdKind::kCode;
  }
  if (parse_whole_float(cell)) return IdKind::kWholeFloat;
  const auto groups = [&](char mark) { return groups_thousands(cell, mark); };
  const bool like = is_number(cell) || std::ranges::any_of(std::string_view(",. '"), groups);
  return like ? IdKind::kNumberLike : IdKind::kWord;
}

IdRules IdStatistics::rules() const {
  IdRules rules{.text = both().codes != 0};
  for (const std::size_t end : {0, 1}) {
    const Counts own = of(end);
    const bool has_text = own.mangled + own.words != 0;
    // "7.0" must be one vertex at both ends, so it stays text if it does so at the other.
    const bool converts =
        own.floats != 0 && (of(1 - end).floats == 0 || is_numeric(of(1 - end), 0));
    rules.digits_only[end] =
        (has_text || converts) && (is_numeric(both(), 2) || is_numeric(own, 0));
    rules.text = rules.text || (has_text && !rules.digits_only[end]);
  }
  return rules.text ? rules : IdRules{};
}

}  // namespace understudy::engine
