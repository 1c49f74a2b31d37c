// Runs a job on the real engine, in this process, and takes its result apart.
#pragma once

#include <boost/algorithm/string.hpp>
#include <boost/test/unit_test.hpp>
#include <string>
#include <vector>

#include "understudy/run.hpp"

namespace understudy::testing {

using Words = std::vector<std::string>;

inline Words split(const std::string& text, const char* marks) {
  Words parts;
  boost::split(parts, text, boost::is_any_of(marks));
  return parts;
}

/// `options` are separated by spaces.
template <class AnyJob>
RunResult try_run(const std::string& path, const std::string& options) {
  Words words = split(options + " --no-registry", " ");
  std::erase(words, "");
  if (!path.empty()) words.insert(words.begin(), path);
  return run<AnyJob>(words);
}

template <class AnyJob>
RunResult good_run(const std::string& path, const std::string& options) {
  RunResult result = try_run<AnyJob>(path, options);
  BOOST_TEST_REQUIRE(result.ok(), options << ": " << result.error);
  return result;
}

inline Words cells_of(const RunResult& result, std::size_t column) {
  Words cells;
  for (const std::string& line : split(result.output, "\n")) {
    if (!line.empty()) cells.push_back(split(line, "\t").at(column));
  }
  return cells;
}

inline std::vector<double> numbers_of(const RunResult& result, std::size_t column = 1) {
  std::vector<double> numbers;
  for (const std::string& cell : cells_of(result, column)) numbers.push_back(std::stod(cell));
  return numbers;
}

}  // namespace understudy::testing
