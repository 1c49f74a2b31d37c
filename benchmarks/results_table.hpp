// Formats benchmark results as text tables.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/results.hpp"

namespace understudy::harness {

/// Plain text throughout. The first row names the columns.
struct TextTable {
  std::string caption;
  std::vector<std::vector<std::string>> rows;
};

/// The job and its options.
std::string title_of(const Results& results);

/// The figures, and then their changes if there is a baseline.
std::vector<TextTable> tables_of(const Results& results);

/// The title, the tables and the notes, for a terminal.
std::string text_of(const Results& results);

/// With three digits, such as "850 us", "12.3 ms" or "1.50 s".
std::string seconds_text(double seconds);

}  // namespace understudy::harness
