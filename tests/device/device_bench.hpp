// Runs programs that are built for the device under test.
#pragma once

#include <cstdint>
#include <string>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {

/// $DEVICE_PROGRAM is `understudy` and $DEVICE_JOBS the program in jobs.cpp.
class DeviceBench : public Bench {
 public:
  /// It has graph.txt, with weights, and table.csv, with the classes in its column y.
  DeviceBench();

  /// `command` follows `run`, and `gpus` is what the emulator shows. The result goes to out.tsv.
  Ended run_on(const std::string& device, const std::string& command,
               const std::string& gpus = "sound");
  /// The result of a run that must succeed.
  std::string result_on(const std::string& device, const std::string& command);

  /// Checks that two results have the same words, but for numbers that differ by rounding.
  static void expect_close(const std::string& actual, const std::string& expected,
                           double tolerance);
};

}  // namespace understudy::testing
