#include <boost/test/unit_test.hpp>

#include "actors/drill.hpp"
#include "understudy/errors.hpp"

using namespace understudy::engine;

BOOST_AUTO_TEST_SUITE(drills)

BOOST_AUTO_TEST_CASE(a_drill_names_its_kind_worker_and_moment) {
  const Drill drill = parse_drill("damage-log:12@7.barrier");
  BOOST_TEST((drill.kind == Drill::Kind::kDamageLog && drill.worker == WorkerId(12)));
  BOOST_TEST((drill.place == Place{Phase::kCompute, 7} && drill.moment == Drill::Moment::kBarrier));
}

BOOST_AUTO_TEST_CASE(a_drill_reads_back_from_its_text) {
  for (const char* text : {"kill:1@7", "freeze:0@load", "crash:2@finish", "kill-root:0@0",
                           "throw:3@4.replay", "full:1@9.checkpoint"}) {
    BOOST_TEST(to_string(parse_drill(text)) == text);
  }
}

BOOST_AUTO_TEST_CASE(a_malformed_drill_is_refused) {
  for (const char* text : {"", "kill", "kill:1", "kill@1:2", "maim:1@2", "kill:-1@2", "kill:x@2",
                           "kill:1@", "kill:1@2x", "kill:1@2.soon", "kill:1@load.replay"}) {
    BOOST_CHECK_THROW(parse_drill(text), understudy::InputError);
  }
}

BOOST_AUTO_TEST_SUITE_END()
