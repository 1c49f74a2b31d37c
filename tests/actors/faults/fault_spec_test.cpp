#include <boost/test/unit_test.hpp>

#include "actors/faults/fault_spec.hpp"
#include "understudy/errors.hpp"

using namespace understudy::engine;

BOOST_AUTO_TEST_SUITE(faults)

BOOST_AUTO_TEST_CASE(a_fault_names_its_kind_worker_and_moment) {
  const FaultSpec fault = parse_fault("damage-log:12@7.barrier");
  BOOST_TEST((fault.kind == FaultSpec::Kind::kDamageLog && fault.worker == WorkerId(12)));
  BOOST_TEST(
      (fault.place == Place{Phase::kCompute, 7} && fault.moment == FaultSpec::Moment::kBarrier));
}

BOOST_AUTO_TEST_CASE(a_fault_reads_back_from_its_text) {
  for (const char* text : {"kill:1@7", "freeze:0@load", "crash:2@finish", "kill-root:0@0",
                           "throw:3@4.replay", "full:1@9.checkpoint", "kill:1@2.publish",
                           "kill:1@2.collective-0", "throw:1@2.collective-31.publish"}) {
    BOOST_TEST(to_string(parse_fault(text)) == text);
  }
}

BOOST_AUTO_TEST_CASE(a_malformed_fault_is_refused) {
  for (const char* text :
       {"", "kill", "kill:1", "kill@1:2", "maim:1@2", "kill:-1@2", "kill:x@2", "kill:1@",
        "kill:1@2x", "kill:1@2.soon", "kill:1@load.replay", "kill:1@2.collective-",
        "kill:1@2.collective-1.replay", "kill:1@load.collective-0"}) {
    BOOST_CHECK_THROW(parse_fault(text), understudy::InputError);
  }
}

BOOST_AUTO_TEST_SUITE_END()
