// Commands of events so rare that the seeds which CTest runs need not meet them.

#include <boost/test/unit_test.hpp>

#include "actors/protocol/worker_protocol.hpp"

namespace understudy::engine {
namespace {

constexpr Address kSelf{WorkerId(0), Attempt(1)};
constexpr Address kPeer{WorkerId(1), Attempt(1)};

WorkerCommand command_with(Attempt peer, decltype(WorkerCommand::body) body) {
  return {kSelf, std::make_shared<const AttemptTable>(AttemptTable{kSelf.attempt, peer}),
          std::move(body)};
}

BOOST_AUTO_TEST_SUITE(late_news)

BOOST_AUTO_TEST_CASE(a_sender_that_drops_a_half_sent_mailbox_says_so) {
  std::vector<decltype(PeerMessage::body)> posted;
  Outgoing outgoing(Round(1), 1, [&](WorkerId, Round, decltype(PeerMessage::body) body) {
    posted.push_back(std::move(body));
  });
  outgoing.retain(Round(1), {{kPeer.worker, {Batch(), Batch()}}, {WorkerId(2), {Batch()}}}, false);
  outgoing.on_request(kPeer.worker, Round(1), Request{0});
  outgoing.drop_before(Round(2));
  BOOST_TEST_REQUIRE(posted.size() == 2U);
  BOOST_TEST(std::holds_alternative<Delivery>(posted[0]));
  BOOST_TEST(std::holds_alternative<Gone>(posted[1]));
}

// The release counts a batch of the peer's second attempt, and the news that the peer has been
// dropped overtakes it.
BOOST_AUTO_TEST_CASE(a_dropped_workers_batch_is_not_taken_for_that_of_a_later_attempt) {
  WorkerProtocol worker(command_with(kPeer.attempt, Start{.releases = {Release{}}}), {});
  worker.on_computed({}, {});
  worker.on_peer_message({Epoch(), kPeer, kSelf, Round(1), Delivery{}});
  worker.on_command(command_with(kDropped, AttemptTableChanged{}));
  worker.take_actions();
  worker.on_command(
      command_with(Attempt(2), Release{.header = {Round(1)}, .expected = {{kPeer.worker, 1}}}));
  const std::vector<WorkerAction> actions = worker.take_actions();
  BOOST_TEST_REQUIRE(actions.size() == 1U);
  const auto* status = std::get_if<WorkerStatus>(&actions.front());
  BOOST_TEST((status != nullptr && std::holds_alternative<RollbackNeeded>(status->body)));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::engine
