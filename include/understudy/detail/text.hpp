// The text of errors. With `+`, each would have every job compile and optimise a dozen string
// functions.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace understudy::detail {

[[gnu::cold, gnu::noinline]] inline std::string joined(
    std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text.append(part);
  return text;
}

}  // namespace understudy::detail
