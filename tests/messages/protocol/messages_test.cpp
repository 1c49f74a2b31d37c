#include <sys/stat.h>
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <set>

#include "messages/protocol/envelope.hpp"
#include "messages/transport/peer_memory.hpp"

using namespace understudy::engine;

namespace {

const Address kAlice{WorkerId(3), Attempt(2)};
const Address kBob{WorkerId(5), Attempt(7)};
constexpr std::size_t kLarge = 100'000;

template <class Message>
Message sent_and_received(const Message& message) {
  return std::get<Message>(decode(encode(message)));
}

WorkerCommand sent_and_received(const WorkerCommand& command) {
  return sent_and_received(WorkerCommands{{command}}).list.at(0);
}
WorkerStatus sent_and_received(const WorkerStatus& status) {
  return sent_and_received(WorkerStatuses{{status}}).list.at(0);
}

Payload filled(BatchPool& pool, int value) {
  Payload payload = pool.allocate(kLarge);
  std::ranges::fill(payload.writable_bytes(), static_cast<std::byte>(value));
  return payload;
}

WorkerCommand start_command() {
  const std::vector<std::string> contributions{std::string("a\0\xff", 3), ""};
  const Release release{.header = {Round(11), Phase::kCompute, 9,
                                   std::make_shared<std::vector<std::string>>(contributions)},
                        .expected = {{WorkerId(1), 4}, {WorkerId(6), 1}},
                        .checkpoint = true,
                        .committed = Round(0),
                        .replay_from = Round(8),
                        .digest = UINT64_MAX};
  return {kAlice, std::make_shared<AttemptTable>(AttemptTable{Attempt(1), kDropped}),
          Start{first_epoch(3), CheckpointFiles{"one", "two"}, {release, Release{.stop = true}}}};
}

WorkerStatus arrival_report() {
  const WorkerOutput output{
      {{"model", "file", 1, 2, 3, {"id", "rank"}, "id", 4}},
      {{"infinite", std::numeric_limits<double>::infinity()}, {"nan", std::nan("")}},
      {{"visited", -5}}};
  return {kBob, Arrival{Round(4),
                        {{WorkerId(0), 2}},
                        {true, "sum", 77, 5, 6, {"note"}, output, {1, 2, 0.5, 1.5, 2.5, 3, 4}},
                        8,
                        Error{"full"}}};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(envelopes)

BOOST_AUTO_TEST_CASE(a_start_order_arrives_whole) {
  const WorkerCommand sent = start_command();
  const WorkerCommand got = sent_and_received(sent);
  BOOST_TEST((got.to == kAlice && *got.attempt_table == *sent.attempt_table));
  const auto& start = std::get<Start>(got.body);
  BOOST_TEST((start.epoch == first_epoch(3) && start.checkpoint == CheckpointFiles{"one", "two"}));
  BOOST_TEST_REQUIRE(start.releases.size() == 2);

  const Release& first = start.releases[0];
  const Release& original = std::get<Start>(sent.body).releases[0];
  BOOST_TEST((first.header.round == Round(11) && first.header.phase == Phase::kCompute &&
              first.header.superstep == 9));
  BOOST_TEST((*first.header.contributions == *original.header.contributions &&
              first.expected == original.expected));
  BOOST_TEST((first.checkpoint && !first.stop && first.committed == Round(0)));
  BOOST_TEST((first.replay_from == Round(8) && first.digest == UINT64_MAX));
  const Release& second = start.releases[1];
  BOOST_TEST((second.stop && !second.checkpoint && !second.committed && !second.digest));
}

BOOST_AUTO_TEST_CASE(what_orders_have_in_common_crosses_once) {
  const WorkerCommand command{
      kAlice, std::make_shared<AttemptTable>(1000),
      Release{.header = {.contributions =
                             std::make_shared<std::vector<std::string>>(1000, "12345678")}}};
  const WorkerCommands many{std::vector<WorkerCommand>(16, command)};
  BOOST_TEST(encode(many).size() < encode(WorkerCommands{{command}}).size() + 16 * 200);
  const WorkerCommand last = sent_and_received(many).list.at(15);
  BOOST_TEST(last.attempt_table->size() == 1000U);
  BOOST_TEST(std::get<Release>(last.body).header.contributions->at(999) == "12345678");
}

BOOST_AUTO_TEST_CASE(a_failure_on_another_node_keeps_its_culprit_and_stack_trace) {
  const Failure failure{
      FailureKind::kCrashed, "SIGSEGV", {Phase::kCompute, 7}, WorkerId(0), "main"};
  const auto exited = std::get<node::Exited>(
      sent_and_received(NodeMessage(node::Exited{ProcessId(3), failure, "printed"})));
  BOOST_TEST((exited.process == ProcessId(3) && exited.output == "printed"));
  BOOST_TEST((exited.failure.kind == failure.kind && exited.failure.place == failure.place));
  BOOST_TEST((exited.failure.culprit == WorkerId(0) && exited.failure.stack_trace == "main"));
}

BOOST_AUTO_TEST_CASE(a_start_from_the_input_names_no_checkpoint) {
  WorkerCommand command = start_command();
  std::get<Start>(command.body).checkpoint.reset();
  BOOST_TEST(!std::get<Start>(sent_and_received(command).body).checkpoint.has_value());
}

BOOST_AUTO_TEST_CASE(an_arrival_keeps_its_stats_and_numbers_that_are_not_finite) {
  const auto arrival = std::get<Arrival>(sent_and_received(arrival_report()).body);
  const RoundSummary& summary = arrival.summary;
  BOOST_TEST((arrival.round == Round(4) && arrival.sent == BatchCounts{{WorkerId(0), 2}}));
  BOOST_TEST((arrival.logged_bytes == 8 && arrival.log_error == Error{"full"}));
  BOOST_TEST((summary.halt && summary.contribution == "sum" && summary.digest == 77U));
  BOOST_TEST((summary.changing_bytes == 5 && summary.constant_bytes == 6 &&
              summary.notes.at(0) == "note"));
  const AttemptStats& stats = summary.stats;
  BOOST_TEST((stats.computed == 1 && stats.replayed == 2 && stats.sent_bytes == 3 &&
              stats.logged_bytes == 4));
  BOOST_TEST((stats.restore_seconds == 0.5 && stats.replay_seconds == 1.5 &&
              stats.compute_seconds == 2.5));
  const Part& part = summary.output.parts.at(0);
  BOOST_TEST((part.file == "file" && part.bytes == 1 && part.checksum == 2 && part.rows == 3));
  BOOST_TEST((part.output == "model" && part.columns.at(1) == "rank" && part.types == "id" &&
              part.width == 4));
  const auto& results = summary.output.results;
  BOOST_TEST((std::isinf(results.at("infinite")) && std::isnan(results.at("nan"))));
  BOOST_TEST(summary.output.counts.at("visited") == -5);
}

BOOST_AUTO_TEST_CASE(a_delivered_batch_has_the_same_bytes_and_is_aligned) {
  BatchPool pool(BatchPool::Kind::kPrivate);
  const Batch batch{9, filled(pool, 42)};
  const PeerMessage got =
      sent_and_received(PeerMessage{Epoch(1), kAlice, kBob, Round(2), Delivery{6, batch}});
  const auto& delivery = std::get<Delivery>(got.body);
  BOOST_TEST(
      (got.epoch == Epoch(1) && got.from == kAlice && got.to == kBob && got.mailbox == Round(2)));
  BOOST_TEST((delivery.sequence == 6 && delivery.batch == batch));
  BOOST_TEST(reinterpret_cast<std::uintptr_t>(delivery.batch.payload.bytes().data()) % 64 == 0);
}

BOOST_AUTO_TEST_CASE(damaged_bytes_are_decoded_or_refused_and_nothing_worse) {
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<char> bytes = trial % 2 == 0 ? encode(WorkerCommands{{start_command()}})
                                             : encode(WorkerStatuses{{arrival_report()}});
    bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      decode(bytes);
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  BOOST_TEST(refused > 100);
  std::vector<char> cut = encode(WorkerCommands{{start_command()}});
  cut.resize(cut.size() / 2);
  BOOST_CHECK_THROW(decode(cut), std::runtime_error);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(batch_memory)

BOOST_AUTO_TEST_CASE(freed_memory_is_reused_until_the_pool_retires) {
  BatchPool pool(BatchPool::Kind::kShared);
  const std::byte* first = pool.allocate(kLarge).bytes().data();
  BOOST_TEST(pool.allocate(kLarge).bytes().data() == first);
  pool.retire();
  BOOST_TEST(pool.allocate(kLarge).bytes().data() != first);
}

BOOST_AUTO_TEST_CASE(a_pool_whose_batches_change_in_size_does_not_keep_the_peak_of_each) {
  constexpr std::size_t kInUse = std::size_t{32} << 20U;
  BatchPool pool(BatchPool::Kind::kShared);
  std::set<int> segments;
  for (std::size_t size = std::size_t{64} << 10U; size <= std::size_t{1} << 20U; size *= 2) {
    std::vector<Payload> batches(kInUse / size);
    for (Payload& batch : batches) {
      batch = pool.allocate(size);
      std::ranges::fill(batch.writable_bytes(), std::byte{1});
      segments.insert(BatchPool::locate(batch).value().fd);
    }
    for (const Payload& batch : batches) BOOST_TEST_REQUIRE((batch.bytes().back() == std::byte{1}));
  }
  std::size_t resident = 0;
  for (const int segment : segments) {
    struct stat status {};
    BOOST_TEST_REQUIRE(::fstat(segment, &status) == 0);
    resident += static_cast<std::size_t>(status.st_blocks) * 512;
  }
  BOOST_TEST(resident < 2 * kInUse);
}

BOOST_AUTO_TEST_CASE(live_batches_never_overlap_and_are_found_by_their_location) {
  BatchPool pool(BatchPool::Kind::kShared);
  std::vector<Payload> batches(200);
  for (int i = 0; i < 200; ++i) batches[i] = filled(pool, i);
  PeerMemory memory;
  for (int i = 0; i < 200; ++i) {
    const Payload read = memory.read(kAlice, BatchPool::locate(batches[i]).value()).value();
    BOOST_TEST(std::ranges::count(read.bytes(), static_cast<std::byte>(i)) ==
               std::ptrdiff_t{kLarge});
  }
}

BOOST_AUTO_TEST_CASE(a_batch_that_was_read_outlives_its_sender) {
  std::optional<Payload> read;
  SharedLocation location;
  {
    BatchPool pool(BatchPool::Kind::kShared);
    const Payload batch = filled(pool, 7);
    location = BatchPool::locate(batch).value();
    read = PeerMemory().read(kAlice, location);
    BOOST_TEST(is_own_live_segment(location));
  }
  BOOST_TEST(!is_own_live_segment(location));
  BOOST_TEST(std::ranges::count(read.value().bytes(), std::byte{7}) == std::ptrdiff_t{kLarge});
}

BOOST_AUTO_TEST_CASE(a_later_segment_with_the_same_descriptor_is_not_taken_for_the_old_one) {
  const auto location = [] {
    BatchPool pool(BatchPool::Kind::kShared);
    return BatchPool::locate(filled(pool, 1)).value();
  }();
  BatchPool later(BatchPool::Kind::kShared);
  const Payload batch = filled(later, 2);
  BOOST_TEST_REQUIRE(BatchPool::locate(batch).value().fd == location.fd);
  BOOST_TEST(!PeerMemory().read(kAlice, location).has_value());
}

BOOST_AUTO_TEST_CASE(private_and_small_batches_have_no_location) {
  BOOST_TEST(!BatchPool::locate(BatchPool(BatchPool::Kind::kPrivate).allocate(kLarge)).has_value());
  BOOST_TEST(!BatchPool::locate(BatchPool(BatchPool::Kind::kShared).allocate(100)).has_value());
}

BOOST_AUTO_TEST_SUITE_END()
