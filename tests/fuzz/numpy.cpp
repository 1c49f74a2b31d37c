#include "tests/fuzz/readers.hpp"

#include <array>

#include "tests/formats/bytes/packing.hpp"

void understudy::testing::fuzz(std::string_view input) {
  static const std::array samples{
      npy<std::int32_t>("'<i4'", "(4, 3)", std::vector<std::int32_t>(12, 1)),
      npy<double>("[('to', '<f8'), ('from', '>i8')]", "(2,)", {1, 2, 3, 4})};
  const std::string& sample = samples[take_byte(input) % samples.size()];
  const Reading reading(input, engine::Format::kNumpy, sample);
  reading.check_graph();
  reading.check_table();
}
