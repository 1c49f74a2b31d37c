// Parsers for option values. For a bad value, each throws an InputError that names the option.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "cli/options/arguments.hpp"
#include "runs/launch/request.hpp"

namespace understudy::engine {

struct OptionText {
  std::string option;
  std::string text;

  std::uint64_t count(std::uint64_t least, std::uint64_t most) const;
  double real(double least, double most) const;
  /// Such as "5%", which gives 5. The sign is required, since "0.1" would be ambiguous.
  double percentage() const;
  /// Such as "500ms", "30s", "5m" or "2h". A plain number is seconds.
  Seconds duration(Seconds least = Seconds(0.001)) const;
  /// Such as "4096", "64K", "512M" or "2G", in powers of 1024.
  std::uint64_t bytes() const;
  /// The text's index in `words`.
  std::size_t choice(std::initializer_list<std::string_view> words) const;
  /// A number of supersteps, a duration with its unit, or "auto".
  CheckpointInterval interval() const;
  /// A count, or a percentage such as "10%".
  Tolerance tolerance() const;

  [[noreturn]] void refuse(const std::string& wanted) const;
};

std::optional<OptionText> given(const Arguments& arguments, const std::string& option);
std::optional<std::uint32_t> given_count(const Arguments& arguments, const std::string& option,
                                         std::uint32_t least, std::uint32_t most);

/// Empty if the option is not given.
std::string path(const Arguments& arguments, const std::string& option);

}  // namespace understudy::engine
