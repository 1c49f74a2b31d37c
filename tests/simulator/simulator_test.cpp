#include <boost/test/unit_test.hpp>
#include <string>
#include <vector>

#include "tests/simulator/campaign.hpp"
#include "tests/simulator/schedule.hpp"

namespace understudy::engine::simulation {
namespace {

std::vector<std::string> all_that_must_be_reached() {
  std::vector<std::string> names{
      "kill while connecting", "kill between two actions", "kill-root while committing",
      "failed log write", "failed checkpoint write", "failed commit", "log write by the dead",
      "checkpoint write by the dead", "abandoned checkpoint", "held messages", "backoff",
      "escalation to the process", "a record of several windows", "a record is forwarded",
      "a record is lost unnoticed", "a recorded call is replayed", "a replay skips slices",
      "a replay from disk", "a wait for the disk", "a pause of only some", "snapshot",
      // The ladder.
      "confined recovery from a checkpoint", "confined recovery from the input",
      "confined recovery of several workers", "rollback to the newest checkpoint",
      "rollback to an older checkpoint", "rollback past every checkpoint",
      "resume from a checkpoint", "moved to a spare", "spread over the others",
      // Each of these as the only reason.
      "rollback: global mode", "rollback: loading", "rollback: damaged checkpoint",
      "rollback: lost log", "rollback: replay differed", "rollback: cannot reload",
      "rollback: over budget", "rollback: escalation", "rollback: dropped worker",
      // Outcomes.
      "final checkpoint", "success", "partial success", "stop at a checkpoint",
      "failure: fatal error", "failure: recovery is off", "failure: third strike",
      "failure: budget spent", "failure: calls differ", "failure: peers differ"};
  for (const std::string moment :
       {"the root is killed", "the root dies in silence", "the root freezes", "the root is cut off",
        "the root yields", "the root hands over", "the store is down", "loses a race",
        "comes too late", "a lost reply is no defeat", "two roots at once", "a commit is refused",
        "a draft is gone", "a root returns as a node", "a node records the stop",
        "learns of the end from the lease", "success", "stop"}) {
    names.push_back("lease: " + moment);
  }
  names.insert(names.end(), kFaultNames.begin(), kFaultNames.end());
  for (const std::string fault : {"kill while ", "throw while ", "node lost while "}) {
    for (const char* moment :
         {"loading", "restoring", "replaying", "computing", "logging", "publishing",
          "in the barrier", "paused", "checkpointing", "committing", "finishing"}) {
      names.push_back(fault + moment);
    }
  }
  names.insert(names.end(),
               {"a move", "a second move", "a move is given up",
                "a move after a node has left early", "commit-error while held for a move",
                "checkpoint-error while held for a move", "stall-commit while held for a move"});
  for (const std::string fault : {"kill", "throw", "stop", "kill-node", "cut-off-node",
                                  "node-joins", "node-leaves", "spare-leaves"}) {
    for (const char* stage : {"held for a move", "processes leave", "restoring after a move"}) {
      names.push_back(fault + " while " + stage);
    }
  }
  return names;
}

std::string trace_of(std::uint64_t seed) {
  std::string trace;
  run_schedules(seed, 1, [&](const std::string& line) { trace += line + '\n'; });
  return trace;
}

BOOST_AUTO_TEST_SUITE(schedules)

BOOST_AUTO_TEST_CASE(every_promise_holds_through_every_kind_of_fault) {
  Campaign campaign = run_schedules(0, UNDERSTUDY_SCHEDULES);
  BOOST_TEST_REQUIRE(campaign.violation == "");
  for (const std::string& name : all_that_must_be_reached()) {
    BOOST_TEST(campaign.reached[name] >= 5U, "too few schedules reach: " << name);
  }
}

BOOST_AUTO_TEST_CASE(a_seed_decides_the_whole_trace) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    BOOST_TEST((trace_of(seed) == trace_of(seed)));
    BOOST_TEST((trace_of(seed) != trace_of(seed + 1)));
  }
}

BOOST_AUTO_TEST_CASE(tracing_does_not_change_what_happens) {
  const Campaign traced = run_schedules(0, 200, [](const std::string&) {});
  BOOST_TEST((traced.reached == run_schedules(0, 200).reached));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::engine::simulation
