// Any bytes are refused, or are an envelope that is sent on unchanged.

#include <stdexcept>

#include "messages/protocol/envelope.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace understudy::testing {
namespace {

using namespace engine;

std::vector<std::vector<char>> samples() {
  const Address one{WorkerId(3), Attempt(2)};
  const RoundHeader header{Round(11), Phase::kCompute, 9,
                           std::make_shared<std::vector<std::string>>(2, "sum")};
  const WorkerOutput output{{{"model", "file", 1, 2, 3, {"id"}, "i", 4}}, {{"x", 1}}, {{"n", 2}}};
  const Payload bytes = Payload::copy_of(std::vector<std::byte>(9));
  const PeerMessage peer_message{Epoch(1), one, one, Round(2),
                                 Delivery{0, 2, bytes, {3}, {{9, bytes}}}};
  const WorkerCommand command{one,
                              std::make_shared<AttemptTable>(AttemptTable{Attempt(1), kDropped}),
                              Start{.epoch = first_epoch(3),
                                    .header = header,
                                    .checkpoint = CheckpointFiles{"one"},
                                    .recorded = {{Round(12), {"result"}}},
                                    .pauses = {5, {7}},
                                    .control = {.committed = Round(0)}}};
  Progress progress;
  progress.stats.gauges["loss"] = {2, 0.5, 1, {1, 0.5}};
  const WorkerStatus status{one, Arrival{header, 77, true, 5, false, output, progress}};
  const node::Spawn spawn{
      .process = ProcessId(1), .devices = {0, 1}, .moved_at = Place{Phase::kCompute, 7}};
  return {encode(WorkerCommands{{command, command}}),
          encode(WorkerStatuses{{status, {one, Journal{{}, {"note"}, {"result"}}}}}),
          encode(peer_message),
          encode(Directory{{Endpoint{}}}),
          encode(NodeMessage(node::Join{"build", "name", 7})),
          encode(NodeMessage(spawn))};
}

}  // namespace

void fuzz(std::string_view input) {
  static const std::vector<std::vector<char>> valid = samples();
  const unsigned sample = take_byte(input);
  std::vector<char> bytes(input.begin(), input.end());
  if (sample < valid.size()) damage(bytes = valid[sample], input);
  Envelope envelope;
  try {
    envelope = decode(bytes);
  } catch (const std::runtime_error&) {
    return;
  }
  const std::vector<char> again = encode(envelope);
  require(encode(decode(again)) == again, "an envelope is sent on unchanged");
}

}  // namespace understudy::testing
