#include "tests/device/device_bench.hpp"

#include <cmath>
#include <fstream>
#include <random>
#include <set>
#include <sstream>

namespace understudy::testing {
namespace {

// Vertex 0 has more edges than two levels of segments hold. Beside it are a skewed graph, a long
// path and some small components.
void write_edges(std::ostream&& file) {
  std::mt19937 random(5);
  const auto edge = [&](auto from, auto to) {
    file << from << ' ' << to << ' ' << 1 + random() % 9 << '\n';
  };
  for (int leaf = 1; leaf < 17'000; ++leaf) edge(leaf, 0);
  for (int count = 0; count < 40'000; ++count) {
    const auto from = random() % 20'000;
    edge(random() % (from + 1), from);
  }
  for (int step = 0; step < 60; ++step) edge(step == 0 ? 0 : 30'000 + step, 30'001 + step);
  for (int count = 0; count < 900; ++count)
    edge(random() % 2'000 * 20 + 40'000, random() % 2'000 * 20 + 40'000);
}

void write_table(std::ostream&& file) {
  std::mt19937 random(6);
  std::normal_distribution noise;
  file << "a,b,c,y\n";
  for (int row = 0; row < 3000; ++row) {
    const int cluster = row % 11;
    file << 20 * cluster + noise(random) << ',' << 30 * (cluster % 3) + noise(random) << ','
         << noise(random) << ',' << (cluster + 3 * noise(random) > 5 ? 1 : 0) << '\n';
  }
}

}  // namespace

DeviceBench::DeviceBench() {
  write_edges(std::ofstream(folder / "graph.txt"));
  write_table(std::ofstream(folder / "table.csv"));
}

Ended DeviceBench::run_on(const std::string& device, const std::string& command,
                          const std::string& gpus) {
  const std::set<std::string> own{"primitives", "views", "together", "careless", "stay"};
  const bool bundled = !own.contains(command.substr(0, command.find(' ')));
  remove(folder / "out.tsv");
  return shell("export EMULATED_GPUS=" + gpus + " EMULATED_COPIES=copies; exec \"$DEVICE_" +
               (bundled ? "PROGRAM" : "JOBS") + "\" run " + command + " --device " + device +
               R"( -o out.tsv --events "$RECORD.events" --report "$RECORD.report")");
}

std::string DeviceBench::result_on(const std::string& device, const std::string& command) {
  const Ended ended = run_on(device, command);
  BOOST_TEST_REQUIRE(ended.status == 0, command << " on " << device << ":\n" << ended.messages);
  const std::string used = ended.all("worker_started").at(0).at("device");
  BOOST_TEST_REQUIRE(used.starts_with(device));
  return output();
}

void DeviceBench::expect_close(const std::string& actual, const std::string& expected,
                               double tolerance) {
  std::istringstream actual_words(actual);
  std::istringstream expected_words(expected);
  std::string word;
  for (std::string wanted; expected_words >> wanted;) {
    BOOST_TEST_REQUIRE(static_cast<bool>(actual_words >> word));
    if (word == wanted) continue;
    BOOST_TEST_REQUIRE(std::abs(std::stod(word) / std::stod(wanted) - 1) <= tolerance,
                       word << " should be " << wanted);
  }
  BOOST_TEST(!(actual_words >> word));
  BOOST_TEST(!expected.empty());
}

}  // namespace understudy::testing
