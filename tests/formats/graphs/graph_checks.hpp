// Checks of what a graph's bytes are read as, however they are split.
#pragma once

#include <boost/test/unit_test.hpp>

#include "formats/limits.hpp"
#include "tests/formats/graphs/read_graph.hpp"

namespace understudy::testing {

inline const Options kNoHeader{{"--no-header", "true"}};

struct GraphChecks {
  /// A small file is also split at every byte, which leaves every line to the general reader.
  std::string read(const std::string& bytes, const Options& options = {}) const {
    const auto in_parts = [&](std::size_t parts) {
      try {
        return read_graph({name, engine::parse_read_options(options)}, bytes, needs, parts);
      } catch (const InputError& error) {
        return std::string(error.what());
      }
    };
    std::string result = in_parts(1);
    for (const std::size_t parts : {std::size_t{2}, std::min<std::size_t>(bytes.size() + 1, 300)}) {
      BOOST_TEST((in_parts(parts) == result), bytes.substr(0, 200) << " in " << parts << " parts");
    }
    return result;
  }

  void reads(const std::string& bytes, const std::string& expected,
             const Options& options = {}) const {
    const std::string result = read(bytes, options);
    BOOST_TEST(result == expected, bytes.substr(0, 200) << " gave " << result);
  }

  /// The error has that `start`, and then names the `remedy`.
  void refuses(const std::string& bytes, const std::string& start, const std::string& remedy = "",
               const Options& options = {}) const {
    const std::string result = read(bytes, options);
    BOOST_TEST((result.starts_with(start) && result.find(remedy) != std::string::npos),
               bytes.substr(0, 200) << " gave " << result.substr(0, 300));
  }

  std::string name = "g";
  GraphNeeds needs;
};

inline std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

}  // namespace understudy::testing
