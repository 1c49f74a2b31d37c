#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "messages/protocol/envelope.hpp"

using namespace understudy::engine;

namespace {

const Address kAlice{WorkerId(3), Attempt(2)};
const Address kBob{WorkerId(5), Attempt(7)};
const Position kPosition{first_epoch(3), Round(40), {Phase::kCompute, 12}};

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

template <class Body>
Body status_sent_and_received(const Body& body) {
  return std::get<Body>(sent_and_received(WorkerStatus{kBob, body}).body);
}

template <class Body>
Body peer_message_sent_and_received(const Body& body) {
  const PeerMessage got = sent_and_received(PeerMessage{Epoch(1), kAlice, kBob, Round(2), body});
  BOOST_TEST((got.epoch == Epoch(1) && got.from == kAlice && got.to == kBob));
  BOOST_TEST((got.round == Round(2)));
  return std::get<Body>(got.body);
}

RoundHeader header() {
  const std::vector<std::string> contributions{std::string("a\0\xff", 3), ""};
  return {Round(11), Phase::kCompute, 9, std::make_shared<std::vector<std::string>>(contributions)};
}

WorkerCommand start_command() {
  const Start start{.epoch = first_epoch(3),
                    .header = header(),
                    .checkpoint = CheckpointFiles{"one", "two"},
                    .view = UINT64_MAX,
                    .reached = kPosition,
                    .recovered_at = Round(41),
                    .recorded = {{Round(12), {"first", ""}}},
                    .pauses = {5, {7, 8}, 99, true},
                    .control = {.version = 4,
                                .released = Round(11),
                                .checkpoint = true,
                                .hold = true,
                                .pause = true,
                                .committed = Round(0),
                                .replay_from = Round(8),
                                .next_snapshot = 6,
                                .next_journal = Round(13)},
                    .hosting = {{WorkerId(2), WorkerId(5)}, 7, 3},
                    .reports_restored = true};
  return {kAlice, std::make_shared<AttemptTable>(AttemptTable{Attempt(1), kDropped}), start};
}

WorkerStatus arrival_report() {
  const WorkerOutput output{
      {{"model", "file", 1, 2, 3, {"id", "rank"}, "id", 4}},
      {{"infinite", std::numeric_limits<double>::infinity()}, {"nan", std::nan("")}},
      {{"visited", -5}}};
  AttemptStats stats{1, 2, 0.5, 1.5, 2.5, 3, 4};
  stats.gauges["loss"] = {5, 0.25, 2, {1, 0.5, 0.25}};
  stats.collectives = 9;
  return {kBob, Arrival{header(), 77, true, 8, true, output, {3, kPosition, true, 5, 6, stats}}};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(envelopes)

BOOST_AUTO_TEST_CASE(a_start_command_arrives_whole) {
  const WorkerCommand sent = start_command();
  const WorkerCommand got = sent_and_received(sent);
  BOOST_TEST((got.to == kAlice && *got.attempt_table == *sent.attempt_table));
  const auto& start = std::get<Start>(got.body);
  BOOST_TEST((start.epoch == first_epoch(3) && start.checkpoint == CheckpointFiles{"one", "two"}));
  BOOST_TEST((start.header.round == Round(11) && start.header.phase == Phase::kCompute &&
              start.header.superstep == 9));
  BOOST_TEST(*start.header.contributions == *header().contributions);
  BOOST_TEST((start.view == UINT64_MAX && start.reached == kPosition));
  BOOST_TEST((start.recovered_at == Round(41)));
  BOOST_TEST((start.recorded == std::get<Start>(sent.body).recorded));
  BOOST_TEST(
      (start.pauses.every == 5 && start.pauses.supersteps == std::vector<std::uint64_t>{7, 8}));
  BOOST_TEST((start.pauses.log_budget_bytes == 99 && start.pauses.checkpoints_save_memory));
  BOOST_TEST((start.hosting == std::get<Start>(sent.body).hosting && start.reports_restored));

  const Control& control = start.control;
  BOOST_TEST(control.hold);
  BOOST_TEST((control.version == 4 && control.released == Round(11)));
  BOOST_TEST((control.checkpoint && !control.stop && control.pause && !control.checkpoint_open));
  BOOST_TEST((control.committed == Round(0) && control.replay_from == Round(8)));
  BOOST_TEST((control.next_snapshot == 6 && control.next_journal == Round(13)));
}

BOOST_AUTO_TEST_CASE(what_commands_have_in_common_crosses_once) {
  const WorkerCommand command{kAlice, std::make_shared<AttemptTable>(1000),
                              Control{.stop = true, .checkpoint_open = true}};
  const WorkerCommands many{std::vector<WorkerCommand>(16, command)};
  BOOST_TEST(encode(many).size() < encode(WorkerCommands{{command}}).size() + 16 * 200);
  const WorkerCommand last = sent_and_received(many).list.at(15);
  BOOST_TEST(last.attempt_table->size() == 1000U);
  const auto& control = std::get<Control>(last.body);
  BOOST_TEST(
      (control.stop && control.checkpoint_open && !control.checkpoint && !control.committed));
}

BOOST_AUTO_TEST_CASE(a_failure_on_another_node_keeps_its_culprit_and_stack_trace) {
  const Failure failure{FailureKind::kCrashed, "SIGSEGV", {Phase::kCompute, 7},
                        WorkerId(0),           "main",    kPosition};
  const auto exited = std::get<node::Exited>(
      sent_and_received(NodeMessage(node::Exited{ProcessId(3), failure, "printed"})));
  BOOST_TEST((exited.process == ProcessId(3) && exited.output == "printed"));
  BOOST_TEST((exited.failure.kind == failure.kind && exited.failure.place == failure.place));
  BOOST_TEST((exited.failure.reached == kPosition));
  BOOST_TEST((exited.failure.culprit == WorkerId(0) && exited.failure.stack_trace == "main"));
}

BOOST_AUTO_TEST_CASE(a_start_from_the_input_names_no_checkpoint) {
  WorkerCommand command = start_command();
  std::get<Start>(command.body).checkpoint.reset();
  BOOST_TEST(!std::get<Start>(sent_and_received(command).body).checkpoint.has_value());
}

BOOST_AUTO_TEST_CASE(an_arrival_keeps_its_stats_and_numbers_that_are_not_finite) {
  const auto arrival = std::get<Arrival>(sent_and_received(arrival_report()).body);
  BOOST_TEST((arrival.next.round == Round(11) && arrival.view == 77 && arrival.required));
  BOOST_TEST((arrival.logged_bytes == 8 && arrival.wants_checkpoint));
  const Progress& progress = arrival.progress;
  BOOST_TEST((progress.serial == 3 && progress.position == kPosition && progress.waiting));
  BOOST_TEST((progress.changing_bytes == 5 && progress.constant_bytes == 6));
  const AttemptStats& stats = progress.stats;
  BOOST_TEST((stats.computed == 1 && stats.replayed == 2 && stats.sent_bytes == 3 &&
              stats.logged_bytes == 4 && stats.collectives == 9));
  BOOST_TEST((stats.restore_seconds == 0.5 && stats.replay_seconds == 1.5 &&
              stats.compute_seconds == 2.5));
  const GaugeSeries& loss = stats.gauges.at("loss");
  BOOST_TEST(
      (loss.count == 5 && loss.last == 0.25 && loss.stride == 2 && loss.values.at(1) == 0.5));
  const Part& part = arrival.snapshot.parts.at(0);
  BOOST_TEST((part.file == "file" && part.bytes == 1 && part.checksum == 2 && part.rows == 3));
  BOOST_TEST((part.output == "model" && part.columns.at(1) == "rank" && part.types == "id" &&
              part.width == 4));
  const auto& results = arrival.snapshot.results;
  BOOST_TEST((std::isinf(results.at("infinite")) && std::isnan(results.at("nan"))));
  BOOST_TEST(arrival.snapshot.counts.at("visited") == -5);
}

BOOST_AUTO_TEST_CASE(the_other_statuses_arrive_whole) {
  const Journal journal = status_sent_and_received(Journal{kPosition, {"note"}, {"result"}});
  BOOST_TEST((journal.position == kPosition && journal.notes.at(0) == "note" &&
              journal.recorded.at(0) == "result"));
  BOOST_TEST(status_sent_and_received(Finished{.view = 6}).view == 6U);
  BOOST_TEST((status_sent_and_received(LogFailed{{"full"}}).error == Error{"full"}));
  const RollbackNeeded need =
      status_sent_and_received(RollbackNeeded{RollbackNeeded::Reason::kMismatch, "calls"});
  BOOST_TEST((need.reason == RollbackNeeded::Reason::kMismatch && need.detail == "calls"));
}

BOOST_AUTO_TEST_CASE(a_delivery_has_the_same_bytes_and_is_aligned) {
  const Batch batch{9, Payload::copy_of(std::vector(100'000, std::byte{42}))};
  const Payload head = Payload::copy_of(std::vector(72, std::byte{7}));
  const Delivery got = peer_message_sent_and_received(Delivery{6, 8, head, {1, 2}, {batch}});
  BOOST_TEST((got.piece == 6 && got.pieces == 8 && got.head == head && got.receivers.at(1) == 2));
  BOOST_TEST((got.batches == std::vector{batch}));
  for (const Payload& payload : {got.head, got.batches.at(0).payload}) {
    BOOST_TEST(reinterpret_cast<std::uintptr_t>(payload.bytes().data()) % 64 == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_request_and_its_answers_arrive_whole) {
  const Request request = peer_message_sent_and_received(Request{1, 2, 3, true});
  BOOST_TEST(
      (request.first == 1 && request.count == 2 && request.token == 3 && request.subscribes));
  BOOST_TEST(peer_message_sent_and_received(Pending{3}).token == 3U);
  peer_message_sent_and_received(Gone{});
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
