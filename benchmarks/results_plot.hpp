// Draws benchmark results as self-contained SVG or HTML, for `bench --plot`.
#pragma once

#include <string>

#include "benchmarks/results.hpp"

namespace understudy::harness {

/// A panel for each figure, with a bar for each setting.
std::string svg_of(const Results& results);

/// That drawing and the tables, as one HTML page.
std::string page_of(const Results& results);

}  // namespace understudy::harness
