// The report of a run as one HTML page, which has no script and loads nothing.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "reports/timeline.hpp"

namespace understudy::engine {

/// Every field is plain text, not markup.
struct PageHead {
  std::string title;
  std::string state;
  std::string message;                                     ///< Why it failed or was skipped.
  std::vector<std::pair<std::string, std::string>> facts;  ///< Names with their values.
  std::string log;
};

/// Its size does not grow with the number of supersteps.
std::string page_of(const PageHead& head, const Timeline& timeline);

}  // namespace understudy::engine
