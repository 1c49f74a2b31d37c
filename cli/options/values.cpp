#include "cli/options/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>

#include "base/words.hpp"

namespace understudy::engine {
namespace {

constexpr Seconds kLongestDuration = std::chrono::days(365);
constexpr double kMostBytes = 0x1p60;

struct Unit {
  std::string_view name;
  double factor;
};

// NaN, which is in no range, if the text is not a number and one of the units.
double quantity_in(std::string_view text, std::initializer_list<Unit> units) {
  for (const auto& [name, factor] : units) {
    if (!text.ends_with(name)) continue;
    if (const auto number = number_in<double>(text.substr(0, text.size() - name.size()))) {
      return *number * factor;
    }
  }
  return std::numeric_limits<double>::quiet_NaN();
}

bool within(double number, double least, double most) { return number >= least && number <= most; }

double seconds_in(std::string_view text) {
  return quantity_in(text, {{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}});
}

}  // namespace

std::uint64_t OptionText::count(std::uint64_t least, std::uint64_t most) const {
  const auto number = number_in<std::uint64_t>(text);
  if (!number || *number < least || *number > most) {
    refuse(fmt::format("a whole number from {} to {}", least, most));
  }
  return *number;
}

double OptionText::real(double least, double most) const {
  const double number = quantity_in(text, {{"", 1}});
  if (!within(number, least, most)) refuse(fmt::format("a number from {} to {}", least, most));
  return number;
}

double OptionText::percentage() const {
  const double percent = quantity_in(text, {{"%", 1}});
  if (!within(percent, 0, std::numeric_limits<double>::max())) refuse("a percentage such as 5%");
  return percent;
}

Seconds OptionText::duration(Seconds least) const {
  const double seconds = number_in<double>(text).value_or(seconds_in(text));
  if (!within(seconds, least.count(), kLongestDuration.count())) {
    refuse(fmt::format("a time from {}s to a year, such as 500ms, 30s, 5m or 2h", least.count()));
  }
  return Seconds(seconds);
}

std::uint64_t OptionText::bytes() const {
  const double size =
      quantity_in(text, {{"K", 0x1p10}, {"M", 0x1p20}, {"G", 0x1p30}, {"T", 0x1p40}, {"", 1}});
  if (!within(size, 1, kMostBytes)) refuse("a size such as 4096, 64K, 512M or 2G");
  return static_cast<std::uint64_t>(size);
}

std::size_t OptionText::choice(std::initializer_list<std::string_view> words) const {
  const auto* found = std::ranges::find(words, text);
  if (found == words.end()) refuse(fmt::format("one of {}", fmt::join(words, ", ")));
  return found - words.begin();
}

CheckpointInterval OptionText::interval() const {
  if (text == "auto") return AutomaticCheckpoints{};
  if (const auto supersteps = number_in<std::uint32_t>(text); supersteps && *supersteps > 0) {
    return EverySupersteps{*supersteps};
  }
  const double seconds = seconds_in(text);
  if (!within(seconds, 0.001, kLongestDuration.count())) {
    refuse("a number of supersteps from 1, a time such as 30s, or auto");
  }
  return Seconds(seconds);
}

Tolerance OptionText::tolerance() const {
  if (const auto workers = number_in<std::uint32_t>(text)) return {.amount = 1.0 * *workers};
  const double share = quantity_in(text, {{"%", 1}});
  if (!within(share, 0, 100)) refuse("a number of workers, or a share from 0% to 100%");
  return {.amount = share, .percent = true};
}

void OptionText::refuse(const std::string& wanted) const {
  throw InputError(fmt::format("{} needs {}, not '{}'", option, wanted, text));
}

std::optional<OptionText> given(const Arguments& arguments, const std::string& option) {
  const std::optional<std::string> text = arguments.last(option);
  return text ? std::optional(OptionText{option, *text}) : std::nullopt;
}

std::optional<std::uint32_t> given_count(const Arguments& arguments, const std::string& option,
                                         std::uint32_t least, std::uint32_t most) {
  const auto text = given(arguments, option);
  if (!text) return std::nullopt;
  return static_cast<std::uint32_t>(text->count(least, most));
}

// An empty path, as from an unset shell variable, must not be mistaken for a missing option.
std::string path(const Arguments& arguments, const std::string& option) {
  const auto text = given(arguments, option);
  if (text && text->text.empty()) text->refuse("a path");
  return text ? text->text : "";
}

}  // namespace understudy::engine
