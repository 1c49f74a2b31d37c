#include "formats/id_census.hpp"

#include "formats/cells.hpp"
#include "formats/text_lines.hpp"

namespace understudy::engine {
namespace {

// Words are strays if they are this rare...
constexpr std::uint64_t kDigitsForEachWord = 100;
// ... or this rare, if there are very few of them or some other number is mangled.
constexpr std::uint64_t kDigitsForEachOfFewWords = 7;
constexpr std::uint64_t kFewWords = 2;

struct Counts {
  explicit Counts(const std::array<std::uint64_t, 4>& by_kind)
      : digits(by_kind[0] + by_kind[1]),
        codes(by_kind[1]),
        mangled(by_kind[2]),
        words(by_kind[3]) {}

  bool has_text() const { return mangled + words != 0; }
  bool is_numeric(std::uint64_t few_words) const {
    const bool few = mangled != 0 || words <= few_words;
    return digits != 0 && digits >= words * (few ? kDigitsForEachOfFewWords : kDigitsForEachWord);
  }

  std::uint64_t digits;
  std::uint64_t codes;
  std::uint64_t mangled;
  std::uint64_t words;
};

Counts both_ends(const IdCensus& census) {
  std::array<std::uint64_t, 4> sums{};
  std::ranges::transform(census.cells[0], census.cells[1], sums.begin(), std::plus());
  return Counts(sums);
}

}  // namespace

IdKind kind_of_id(std::string_view cell) {
  constexpr std::size_t kLongestMissingMark = 9;
  const std::string_view digits =
      cell.substr(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
  if (digits.empty() || !is_digit(digits.front())) {
    // Most words are turned away by their first letter.
    constexpr std::string_view kStarts = "Nn<?-.Ii\\#";
    const bool missing = cell.size() <= kLongestMissingMark &&
                         (digits.empty() || std::ranges::count(kStarts, digits.front()) != 0) &&
                         stands_for_no_number(cell);
    return missing ? IdKind::kNumberLike : IdKind::kWord;
  }
  if (!cell.starts_with('+') && std::ranges::all_of(digits, is_digit)) {
    return parse_id(cell) ? IdKind::kNumber : IdKind::kCode;
  }
  const auto groups = [&](char mark) { return groups_thousands(cell, mark); };
  const bool like = is_number(cell) || std::ranges::any_of(std::string_view(",. '"), groups);
  return like ? IdKind::kNumberLike : IdKind::kWord;
}

void IdCensus::add(const IdCensus& other) {
  for (const std::size_t end : {0, 1}) {
    std::ranges::transform(cells[end], other.cells[end], cells[end].begin(), std::plus());
  }
}

IdRules IdCensus::rules() const {
  const Counts both = both_ends(*this);
  IdRules rules{.text = both.codes != 0};
  for (const std::size_t end : {0, 1}) {
    const Counts own(cells[end]);
    rules.digits_only[end] = own.has_text() && (both.is_numeric(kFewWords) || own.is_numeric(0));
    rules.text = rules.text || (own.has_text() && !rules.digits_only[end]);
  }
  return rules.text ? rules : IdRules{};
}

bool IdCensus::is_mostly_numbers() const {
  const Counts both = both_ends(*this);
  return both.digits + both.mangled > both.words;
}

}  // namespace understudy::engine
