#include "benchmarks/expected_result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "base/words.hpp"
#include "formats/bytes/foreign_formats.hpp"
#include "formats/bytes/numpy_array.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::harness {
namespace {

using Row = std::vector<std::string>;

/// The rows of a result in any format, one at a time. Empty lines are skipped.
class Rows {
 public:
  explicit Rows(const engine::Content& content) : rest_(content.bytes()) {
    if (engine::is_numpy(rest_)) array_.emplace(content);
  }

  /// The line of the last row read, from 1.
  std::size_t line() const { return line_; }

  /// Empty at the end.
  const Row& next() {
    row_.clear();
    if (array_ && line_ < array_->rows()) {
      while (row_.size() < array_->columns()) row_.push_back(array_->text(line_, row_.size()));
      ++line_;
    }
    while (!array_ && row_.empty() && !rest_.empty()) split_line();
    return row_;
  }

 private:
  void split_line() {
    constexpr std::string_view kBetweenCells = " \t,;:\"[]{}";
    std::string_view line = engine::take_line(rest_);
    ++line_;
    while (!line.empty()) {
      const std::string_view cell = line.substr(0, line.find_first_of(kBetweenCells));
      if (!cell.empty()) row_.emplace_back(cell);
      line.remove_prefix(std::min(cell.size() + 1, line.size()));
    }
  }

  std::string_view rest_;
  std::optional<engine::NumpyArray> array_;
  std::size_t line_ = 0;
  Row row_;
};

bool is_whole(const std::string& cell) {
  return cell.find_first_not_of("-0123456789") == std::string::npos;
}

bool agree(const std::string& one, const std::string& other, double tolerance) {
  if (one == other) return true;
  const std::optional<double> a = engine::number_in<double>(one);
  const std::optional<double> b = engine::number_in<double>(other);
  if (!a || !b || (is_whole(one) && is_whole(other) && *a != 0)) return false;
  if (!std::isfinite(*a) || !std::isfinite(*b)) {
    return *a == *b || (std::isnan(*a) && std::isnan(*b));
  }
  return std::abs(*a - *b) <= tolerance * std::max(std::abs(*a), std::abs(*b));
}

// A wide row is shown from just before the cell that differs.
std::string shown(const Row& row, std::size_t cell) {
  if (row.empty()) return "no more rows";
  const std::size_t first = std::min(cell < 4 ? 0 : cell - 1, row.size());
  const std::size_t last = std::min(first + 4, row.size());
  return fmt::format("'{}{:.80}{}'", first > 0 ? "... " : "",
                     fmt::join(row.begin() + first, row.begin() + last, " "),
                     last < row.size() ? " ..." : "");
}

}  // namespace

ExpectedResult::ExpectedResult(const std::string& path, double tolerance)
    : content_({.path = path}), tolerance_(tolerance) {
  // A damaged array is refused before any run.
  const Rows rows(content_);
}

bool ExpectedResult::is_array() const { return engine::is_numpy(content_.bytes()); }

std::string ExpectedResult::difference_from(const std::string& path) const {
  const engine::Content result({.path = path, .name = "the result"});
  Rows found_rows(result);
  Rows wanted_rows(content_);
  for (;;) {
    const Row& found = found_rows.next();
    const Row& wanted = wanted_rows.next();
    if (found.empty() && wanted.empty()) return "";
    const auto [at_found, at_wanted] = std::ranges::mismatch(
        found, wanted, [&](const auto& a, const auto& b) { return agree(a, b, tolerance_); });
    if (at_found == found.end() && at_wanted == wanted.end()) continue;
    const auto cell = static_cast<std::size_t>(at_found - found.begin());
    return fmt::format("{}:{} has {} where the result has {}, and the tolerance is {}",
                       content_.name(), wanted_rows.line(), shown(wanted, cell), shown(found, cell),
                       tolerance_);
  }
}

}  // namespace understudy::harness
