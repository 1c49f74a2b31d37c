// Any bytes are refused, or are an envelope that is sent on unchanged.

#include <stdexcept>

#include "messages/protocol/envelope.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace understudy::testing {
namespace {

using namespace engine;

std::vector<std::vector<char>> samples() {
  const Address one{WorkerId(3), Attempt(2)};
  const Release release{.header = {Round(11), Phase::kCompute, 9,
                                   std::make_shared<std::vector<std::string>>(2, "sum")},
                        .expected = {{WorkerId(1), 4}},
                        .committed = Round(0),
                        .digest = 5};
  const WorkerOutput output{{{"model", "file", 1, 2, 3, {"id"}, "i", 4}}, {{"x", 1}}, {{"n", 2}}};
  const PeerMessage peer_message{Epoch(1), one, one, Round(2),
                                 Delivery{6, {9, Payload::copy_of(std::vector<std::byte>(9))}}};
  const WorkerCommand command{one,
                              std::make_shared<AttemptTable>(AttemptTable{Attempt(1), kDropped}),
                              Start{first_epoch(3), CheckpointFiles{"one"}, {release}}};
  const WorkerStatus status{
      one, Arrival{Round(4), {{WorkerId(0), 2}}, {true, "sum", 77, 5, 6, {"note"}, output}}};
  const node::Spawn spawn{
      .process = ProcessId(1), .devices = {0, 1}, .moved_at = Place{Phase::kCompute, 7}};
  return {encode(WorkerCommands{{command, command}}),
          encode(WorkerStatuses{{status}}),
          encode(peer_message),
          encode(SharedPeerMessage{peer_message, {}}),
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
