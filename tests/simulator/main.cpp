// simulate SEED         traces one schedule
// simulate FIRST COUNT  runs many, and counts what they reached

#include <charconv>
#include <iostream>
#include <optional>
#include <string_view>

#include "tests/simulator/campaign.hpp"

namespace {

std::optional<std::uint64_t> number(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

void print(const std::string& line) { std::cout << line << std::endl; }

}  // namespace

int main(int argc, char** argv) {
  const auto first = argc == 2 || argc == 3 ? number(argv[1]) : std::nullopt;
  const auto count = argc == 3 ? number(argv[2]) : 1;
  if (!first || !count) {
    std::cerr << "usage: simulate SEED | simulate FIRST_SEED COUNT\n";
    return 2;
  }
  const auto campaign =
      understudy::engine::simulation::run_schedules(*first, *count, argc == 2 ? print : nullptr);
  if (!campaign.violation.empty()) {
    std::cout << campaign.violation << '\n';
    return 1;
  }
  for (const auto& [name, schedules] : campaign.reached) {
    std::cout << schedules << '\t' << name << '\n';
  }
  std::cout << "no violation in " << *count << " schedules\n";
}
