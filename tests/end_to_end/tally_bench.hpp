// Runs of the job in editions.cpp.
#pragma once

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {

struct TallyBench : Bench {
  TallyBench() { folder.write("start", "4\n"); }

  /// `words` follow `run`, after options that they may override.
  static std::string tally(const std::string& words, int edition = 1) {
    return "exec \"${E}" + std::to_string(edition) +
           R"(" run --workers 3 --processes 2 -o out.tsv --events "$RECORD.events" )"
           R"(--report "$RECORD.report" )" +
           words;
  }

  /// The output of a run with no fault, which leaves no entry.
  std::string right_output(const std::string& words = "start") {
    const Ended ended = shell(tally(words + " --no-registry --recovery off -o -"));
    BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
    return ended.standard_output;
  }

  /// Returns the status of a run once worker 1 alone keeps it in superstep 5.
  Json await_held_tally(const std::string& name) {
    Json status;
    const auto is_held = [&] {
      const Ended ended = shell("exec \"$U\" status --json " + name);
      status = Json::parse(ended.standard_output, nullptr, false);
      if (!status.is_object() || status["live"].is_null()) return false;
      return status["live"]["superstep"] == 5 && status["live"]["waiting_for"] == Json{1} &&
             !status["live"]["workers"][1]["heartbeat_seconds_ago"].is_null();
    };
    await("worker 1 to be held", is_held, kSeldom);
    return status;
  }
};

}  // namespace understudy::testing
